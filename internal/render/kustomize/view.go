package kustomize

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// blankFile is the first resource of every kustomization. It keeps one with no steps from
// being refused as empty, and reading it shows that kustomize is past its warnings.
const blankFile = ".slipway-blank.yaml"

// view is the file system that kustomize is shown in one run: the files that were resolved,
// and for each kustomization a text made of the steps that are to run.
type view struct {
	// FileSystem is empty. It answers the methods that a build does not call.
	filesys.FileSystem
	files   map[string]*source
	folders map[string]*Kustomization
	runs    map[*step]bool
	// printed has the output of each chart, for each time that it is still to be asked for.
	printed map[string][][]byte
	// hollows has what is shown in place of some files.
	hollows map[*source][]byte

	// entered is the folder whose kustomization is being looked for, and probes the spellings still to be tried.
	entered *Kustomization
	probes  int
	unmute  func()
}

func newView(root *Kustomization, steps []*step, printed map[string][][]byte) *view {
	v := &view{
		FileSystem: filesys.MakeEmptyDirInMemory(),
		files:      map[string]*source{},
		folders:    map[string]*Kustomization{root.real: root},
		runs:       map[*step]bool{},
		printed:    maps.Clone(printed),
		unmute:     func() {},
	}
	for k := range reachedFrom([]*Kustomization{root}) {
		for path, file := range k.files {
			v.files[path] = file
		}
		for path, base := range k.folders {
			v.folders[path] = base
		}
	}
	for _, s := range steps {
		v.runs[s] = true
	}
	return v
}

// CleanedAbs is how kustomize enters a folder. It then tries each spelling of the kustomization's name.
func (v *view) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	k := v.folders[path]
	if k == nil {
		return "", "", fs.ErrNotExist
	}
	v.entered = k
	v.probes = len(konfig.RecognizedKustomizationFileNames())
	return filesys.ConfirmedDir(k.real), "", nil
}

func (v *view) ReadFile(path string) ([]byte, error) {
	if v.probes > 0 {
		v.probes--
		if filepath.Base(path) != v.entered.fileName {
			return nil, fs.ErrNotExist
		}
		return v.kustomization(v.entered)
	}
	v.unmute()
	if filepath.Base(path) == blankFile {
		return nil, nil
	}
	if outputs := v.printed[path]; len(outputs) > 0 {
		v.printed[path] = outputs[1:]
		return markedAsHelms(outputs[0])
	}
	if data := v.hollows[v.files[path]]; data != nil {
		return data, nil
	}
	if file := v.files[path]; file != nil {
		return file.read()
	}
	return nil, fs.ErrNotExist
}

// digest stands for all that kustomize can be shown.
func (v *view) digest() [sha256.Size]byte {
	sum := sha256.New()
	for _, path := range slices.Sorted(maps.Keys(v.folders)) {
		k := v.folders[path]
		text, err := json.Marshal(v.spec(k))
		fmt.Fprintf(sum, "folder %q %q %q %s %v\n", path, k.real, k.fileName, text, err)
	}
	for _, path := range slices.Sorted(maps.Keys(v.files)) {
		data, err := v.files[path].read()
		fmt.Fprintf(sum, "file %q %x %v\n", path, sha256.Sum256(data), err)
	}
	for _, path := range slices.Sorted(maps.Keys(v.printed)) {
		for _, data := range v.printed[path] {
			fmt.Fprintf(sum, "chart %q %x\n", path, sha256.Sum256(data))
		}
	}
	return [sha256.Size]byte(sum.Sum(nil))
}

func (v *view) spec(k *Kustomization) types.Kustomization {
	spec := k.settings
	spec.Resources = []string{blankFile}
	for _, s := range k.steps {
		if v.runs[s] {
			s.add(&spec)
		}
	}
	return spec
}

func (v *view) kustomization(k *Kustomization) ([]byte, error) {
	spec := v.spec(k)
	if hasDeprecatedField(&spec) {
		v.unmute = noStderr.hold()
	}
	return json.Marshal(spec)
}

func hasDeprecatedField(spec *types.Kustomization) bool {
	return len(*spec.CheckDeprecatedFields()) > 0
}
