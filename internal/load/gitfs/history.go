package gitfs

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
)

// Fork returns the ID of the commit where HEAD left a revision. Its error says what to do where there is none.
func Fork(ctx context.Context, dir, revision string) (string, error) {
	if _, err := output(ctx, dir, "rev-parse", "--git-dir"); err != nil {
		return "", fmt.Errorf("cannot read the base from Git (%w); name a folder with --base-dir", err)
	}
	if _, err := Commit(ctx, dir, "HEAD"); err != nil {
		return "", errors.New("the Git repository has no commit yet; commit once, or name a folder with --base-dir")
	}
	commit, err := Commit(ctx, dir, revision)
	if err != nil {
		return "", err
	}
	fork, err := MergeBase(ctx, dir, commit)
	if fork != "" || err != nil {
		return fork, err
	}
	if shallow, _ := output(ctx, dir, "rev-parse", "--is-shallow-repository"); shallow == "true" {
		return "", fmt.Errorf("this shallow clone does not reach the commit where HEAD left %s; run git fetch --unshallow, or check out with fetch-depth: 0", revision)
	}
	return "", fmt.Errorf("HEAD and %s have no commit in common; name a folder with --base-dir", revision)
}

func paths(ctx context.Context, dir string, args ...string) ([]string, error) {
	listing, err := output(ctx, dir, args...)
	return strings.FieldsFunc(listing, func(r rune) bool { return r == 0 }), err
}

// Unkept returns the paths below dir of which Git keeps no revision, or none on the disk:
// the files and folders that it ignores, and the files that a sparse checkout leaves out.
func (f *FS) Unkept(ctx context.Context, dir string) ([]string, error) {
	ignored, err := paths(ctx, dir, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	if err != nil {
		return nil, err
	}
	var unkept []string
	for _, name := range ignored {
		// Git also lists a folder that the change has emptied of all but ignored files.
		if f.entries[path.Clean(name)] == nil {
			unkept = append(unkept, path.Clean(name))
		}
	}
	tagged, err := paths(ctx, dir, "ls-files", "-z", "-t")
	for _, entry := range tagged {
		if name, skipped := strings.CutPrefix(entry, "S "); skipped {
			unkept = append(unkept, name)
		}
	}
	return unkept, err
}

// FormerName returns the name that a file or folder below dir had in a commit, or "" if Git sees no such rename.
func FormerName(ctx context.Context, dir, commit, name string) (string, error) {
	// The fields of each rename are its score, the old path and the new.
	fields, err := paths(ctx, dir, "diff-index", "--cached", "-z", "--relative", "--find-renames", "--diff-filter=R", "--name-status", commit)
	counts := map[string]int{}
	best := ""
	for i := 0; i+2 < len(fields); i += 3 {
		below, isWithin := strings.CutPrefix(fields[i+2]+"/", name+"/")
		former, keepsRest := strings.CutSuffix(fields[i+1]+"/", "/"+below)
		if !isWithin || !keepsRest {
			continue
		}
		counts[former]++
		if counts[former] > counts[best] {
			best = former
		}
	}
	return best, err
}
