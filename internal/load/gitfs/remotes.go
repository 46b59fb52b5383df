package gitfs

import (
	"context"
	"slices"
	"strings"
)

// Remotes returns the addresses of the remotes of the repository around dir. Without Git or a repository there are none.
func Remotes(ctx context.Context, dir string) []string {
	listing, _ := output(ctx, dir, "remote", "--verbose")
	var addresses []string
	for line := range strings.Lines(listing) {
		// The fields are name, address and direction.
		if fields := strings.Fields(line); len(fields) > 1 {
			addresses = append(addresses, fields[1])
		}
	}
	slices.Sort(addresses)
	return slices.Compact(addresses)
}
