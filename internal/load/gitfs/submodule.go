package gitfs

import (
	"context"
	"fmt"
)

// mountSubmodule gives a submodule its files, from the repository that is checked out in its place.
func (f *FS) mountSubmodule(ctx context.Context, dir, name, commit string) {
	// In an empty folder, Git answers for the repository around it.
	if prefix, err := output(ctx, dir, "rev-parse", "--show-prefix"); err != nil || prefix != "" {
		f.Unread = append(f.Unread, name)
		return
	}
	if err := f.mount(ctx, dir, name+"/", commit); err != nil {
		f.entries[name].fault = fmt.Errorf("the submodule lacks the commit %.12s; run git -C %s fetch origin %s", commit, name, commit)
	}
}
