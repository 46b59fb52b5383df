package machine

import (
	"cmp"
	"strconv"
	"strings"
)

// ec2Family is EC2 families whose sizes follow one rule.
type ec2Family struct {
	names string
	// perVCPU is the memory in GiB, and memory holds the exceptions, by vCPUs.
	perVCPU float64
	memory  byNumber
	// metal is the vCPUs of the size that is called just metal.
	metal int64
	// gpus is by vCPUs. A family that has it has one GPU in every other size.
	gpus   byNumber
	vendor Vendor
}

func ec2Families() []ec2Family {
	fourOrEight := byNumber{48: 4, 96: 4, 192: 8}
	return []ec2Family{
		{names: "c3", perVCPU: 1.875},
		{names: "a1", perVCPU: 2, metal: 16},
		{names: "c6g c6gd c6gn c7g c7gd c7gn", perVCPU: 2, metal: 64},
		{names: "c5 c5d", perVCPU: 2, metal: 96},
		{names: "c6i c6id c6in", perVCPU: 2, metal: 128},
		{names: "c6a", perVCPU: 2, metal: 192},
		{names: "c5a c5ad c7a c7i c7i-flex c8a c8g c8gb c8gd c8gn c8i c8i-flex inf1 vt1", perVCPU: 2},
		{names: "c5n", perVCPU: 2.625, metal: 72, memory: byNumber{36: 96, 72: 192}},
		{names: "m3", perVCPU: 3.75},
		{names: "m5zn", perVCPU: 4, metal: 48},
		{names: "m6g m6gd m7g m7gd", perVCPU: 4, metal: 64},
		{names: "m5 m5d m5dn m5n", perVCPU: 4, metal: 96},
		{names: "m6i m6id m6idn m6in", perVCPU: 4, metal: 128},
		{names: "m6a", perVCPU: 4, metal: 192},
		{names: "m4 m5a m5ad m7a m7i m7i-flex m8a m8g m8gb m8gd m8gn m8i m8i-flex d3en h1 im4gn inf2 trn1 trn1n t2 t3 t3a t4g", perVCPU: 4},
		{names: "is4gen", perVCPU: 6},
		{names: "i2 i3 r4", perVCPU: 7.625},
		{names: "r3", perVCPU: 7.625, memory: byNumber{2: 15}},
		{names: "z1d", perVCPU: 8, metal: 48},
		{names: "r6g r6gd r7g r7gd", perVCPU: 8, metal: 64},
		{names: "r5 r5b r5d r5dn r5n i3en", perVCPU: 8, metal: 96},
		{names: "r6i r6id r6idn r6in i4i", perVCPU: 8, metal: 128},
		{names: "r6a", perVCPU: 8, metal: 192},
		{names: "r5a r5ad r7a r7i r7iz r8a r8g r8gb r8gd r8gn r8i r8i-flex d3 i4g i7i i7ie i8g i8ge", perVCPU: 8},
		{names: "f2", perVCPU: 32.0 / 3},
		{names: "f1 x1", perVCPU: 15.25},
		{names: "x2gd", perVCPU: 16, metal: 64},
		{names: "x2idn", perVCPU: 16, metal: 128},
		{names: "x8g x8i", perVCPU: 16},
		{names: "x1e", perVCPU: 30.5},
		{names: "x2iezn", perVCPU: 32, metal: 48},
		{names: "x2iedn", perVCPU: 32, metal: 128},

		{names: "g4ad", perVCPU: 4, gpus: byNumber{32: 2, 64: 4}, vendor: AMD},
		{names: "g4dn", perVCPU: 4, metal: 96, gpus: byNumber{48: 4, 96: 8}},
		{names: "g5g", perVCPU: 2, metal: 64, gpus: byNumber{64: 2}},
		{names: "g5 g6", perVCPU: 4, gpus: fourOrEight},
		{names: "g6e gr6", perVCPU: 8, gpus: fourOrEight},
		{names: "g7e", perVCPU: 32.0 / 3, memory: byNumber{8: 64, 16: 128, 32: 256}, gpus: byNumber{48: 2, 96: 4, 192: 8}},
		{names: "p3", perVCPU: 7.625, gpus: byNumber{32: 4, 64: 8}},
		{names: "p3dn", perVCPU: 8, gpus: byNumber{96: 8}},
		{names: "p4d p4de", perVCPU: 12, gpus: byNumber{96: 8}},
		{names: "p5 p5en p6-b200", perVCPU: 32.0 / 3, memory: byNumber{16: 256}, gpus: byNumber{192: 8}},
	}
}

// AWS returns the size of an EC2 instance type, such as m6i.xlarge.
func AWS(instanceType string) (Size, bool) {
	name, suffix, _ := strings.Cut(instanceType, ".")
	for _, family := range ec2Families() {
		if lists(family.names, name) {
			return family.size(name, suffix)
		}
	}
	return Size{}, false
}

func (f ec2Family) size(name, suffix string) (Size, bool) {
	size := Size{VCPUs: f.vcpus(suffix), Arch: ec2Arch(name)}
	size.MemoryMiB = mebibytes(f.memory.or(size.VCPUs, float64(size.VCPUs)*f.perVCPU))
	if vcpus, gib := burstable(name, suffix); vcpus > 0 {
		size.VCPUs = vcpus
		size.MemoryMiB = mebibytes(gib)
	}
	if f.gpus != nil {
		size.GPUs = int64(f.gpus.or(size.VCPUs, 1))
		size.Vendor = cmp.Or(f.vendor, NVIDIA)
	}
	return size, size.VCPUs > 0
}

// vcpus reads a size such as 12xlarge or metal-24xl. It returns 0 for one that it does not know.
func (f ec2Family) vcpus(suffix string) int64 {
	switch suffix {
	case "medium":
		return 1
	case "large":
		return 2
	case "xlarge":
		return 4
	case "metal":
		return f.metal
	}
	if part, isMetal := strings.CutPrefix(suffix, "metal-"); isMetal {
		suffix = part + "arge"
	}
	number, isMultiple := strings.CutSuffix(suffix, "xlarge")
	times, err := strconv.ParseUint(number, 10, 8)
	if !isMultiple || err != nil {
		return 0
	}
	return 4 * int64(times)
}

// burstable returns the sizes below large of the T families, and zeros for any other.
func burstable(name, suffix string) (vcpus int64, gib float64) {
	gib = map[string]float64{"nano": 0.5, "micro": 1, "small": 2, "medium": 4}[suffix]
	switch {
	case gib == 0 || !lists("t2 t3 t3a t4g", name):
		return 0, 0
	case name == "t2" && suffix != "medium":
		return 1, gib
	}
	return 2, gib
}

// ec2Arch tells Graviton by the g after a family's generation, as in m7gd.
func ec2Arch(name string) Arch {
	generation := strings.IndexAny(name, "0123456789")
	if name == "a1" || strings.HasPrefix(name[generation+1:], "g") {
		return ARM64
	}
	return AMD64
}
