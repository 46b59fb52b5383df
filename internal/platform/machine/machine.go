// Package machine works out a cloud machine's size from its name, by rules for each family.
// A family that it does not list is unknown, never a guess.
package machine

import (
	"slices"
	"strings"
)

// Size is the hardware of one machine.
type Size struct {
	VCPUs     int64
	MemoryMiB int64
	// GPUs counts a part of a GPU as one. Vendor is empty where there are none.
	GPUs   int64
	Vendor Vendor
	Arch   Arch
}

// Arch is a processor's architecture, as the label kubernetes.io/arch has it.
type Arch string

// The architectures.
const (
	AMD64 Arch = "amd64"
	ARM64 Arch = "arm64"
)

// Vendor is the maker of a GPU, as the domain of its resource's name.
type Vendor string

// The vendors.
const (
	NVIDIA Vendor = "nvidia.com"
	AMD    Vendor = "amd.com"
)

// byNumber holds what some sizes of a family have, by the number in their names or by their vCPUs.
type byNumber map[int64]float64

// or returns the entry of a size, or the figure that the family's rule gives.
func (b byNumber) or(number int64, byRule float64) float64 {
	if value, listed := b[number]; listed {
		return value
	}
	return byRule
}

func lists(families, family string) bool { return slices.Contains(strings.Fields(families), family) }

func mebibytes(gib float64) int64 { return int64(gib * 1024) }
