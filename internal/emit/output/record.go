package output

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// RecordName is the file in which a build lists what it wrote.
const RecordName = ".slipway-build.json"

const recordFormat = 1

// record is the build record. Users keep it beside their output, so every later version must read it.
type record struct {
	Format int `json:"format"`
	// Files has the SHA-256 of each file by its path. While a build is under way, a
	// file that it changes has both the old and the new one, with a space between.
	Files map[string]string `json:"files"`
	// Sum is the SHA-256 of Files as compact JSON. It shows whether the record itself was edited or merged.
	Sum string `json:"sum"`

	intact bool
}

func newRecord(files map[string]string) record { return record{Format: recordFormat, Files: files} }

func (r record) sum() string {
	data, _ := json.Marshal(r.Files) // A map of strings always encodes.
	return digest(data)
}

// owns reports whether a build wrote the file at a path. An intact record is trusted even if the file has
// been edited since. One that was itself edited or merged is trusted only for files whose checksums still match.
func (r record) owns(path string, data []byte) bool {
	return r.intact && r.Files[path] != "" || r.matches(path, data)
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// matches reports whether a file is as a build wrote it, or as Git checks that out with core.autocrlf.
func (r record) matches(path string, data []byte) bool {
	sums := strings.Fields(r.Files[path])
	return slices.Contains(sums, digest(data)) || slices.Contains(sums, digest(WithLF(data)))
}

func (r record) encode() []byte {
	r.Sum = r.sum()
	data, _ := json.MarshalIndent(r, "", "  ")
	return append(data, '\n')
}

// readRecord returns the record of a folder, or an empty one where there is none.
func readRecord(root *os.Root) (record, error) {
	r, err := decodeRecord(root)
	name := filepath.Join(root.Name(), RecordName)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return newRecord(nil), nil
	case err != nil:
		return r, fmt.Errorf("cannot read the build record %s: %w; restore it, or remove it with the files that Slipway wrote", name, err)
	case r.Format != recordFormat:
		return r, fmt.Errorf("the build record %s has format %d, and this version of Slipway reads %d", name, r.Format, recordFormat)
	}
	r.intact = r.Sum == r.sum()
	for path := range r.Files {
		if !isOutputPath(path) {
			delete(r.Files, path)
		}
	}
	return r, nil
}

func decodeRecord(root *os.Root) (record, error) {
	var r record
	info, err := root.Lstat(RecordName)
	if err != nil {
		return r, err
	}
	if !info.Mode().IsRegular() {
		return r, errors.New("it is not a plain file")
	}
	data, err := root.ReadFile(RecordName)
	if err != nil {
		return r, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return r, err
	}
	err = json.Unmarshal(text, &r)
	return r, err
}

// isOutputPath reports whether a build could have written the path. No record,
// however it was edited, makes a build touch any other.
func isOutputPath(path string) bool {
	if !fs.ValidPath(path) || !filepath.IsLocal(filepath.FromSlash(path)) || strings.Contains(path, `\`) {
		return false
	}
	parts := strings.Split(path, "/")
	switch rest := strings.Join(parts[min(2, len(parts)):], "/"); parts[0] {
	case "charts":
		return slices.Contains([]string{".yaml", ".json", ".tpl", ".txt"}, filepath.Ext(rest))
	case "native":
		return rest != "" // A native chart may hold any file.
	case "clusters":
		return slices.Contains([]string{"helmfile.yaml", "k0sctl.yaml", "terraform/main.tf.json"}, rest) ||
			len(parts) == 5 && parts[2] == "values" && strings.HasSuffix(rest, ".yaml") ||
			(strings.HasPrefix(rest, "flux/") || strings.HasPrefix(rest, "argocd/")) && filepath.Ext(rest) == ".yaml" ||
			strings.HasPrefix(rest, "outputs/") && filepath.Ext(rest) == ".gotmpl" ||
			strings.HasPrefix(rest, "external/") && slices.Contains([]string{".yaml", ".gotmpl"}, filepath.Ext(rest))
	}
	return false
}
