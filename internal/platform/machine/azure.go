package machine

import (
	"cmp"
	"strconv"
	"strings"
)

// azureFamily is Azure families whose sizes follow one rule. In a family's name, # stands for the size's number.
type azureFamily struct {
	names string
	// perVCPU is the memory in GiB, and memory holds the exceptions. Without perVCPU, those are all the sizes.
	perVCPU float64
	memory  byNumber
	// vcpus holds the sizes whose number is not their vCPUs.
	vcpus byNumber
	// gpus is by number. A family that has it has one GPU in every other size.
	gpus   byNumber
	vendor Vendor
}

func azureFamilies() []azureFamily {
	return []azureFamily{
		{names: "b#ats_v2 b#pts_v2 b#ts_v2", perVCPU: 0.5},
		{names: "b#s", memory: byNumber{1: 1, 2: 4}},
		{names: "b#ms", perVCPU: 4, memory: byNumber{1: 2}},
		{names: `a#_v2 b#als_v2 b#ls_v2 b#pls_v2 d#lds_v5 d#ls_v5 d#plds_v5 d#pls_v5 d#lds_v6 d#ls_v6 d#alds_v6 d#als_v6 d#plds_v6 d#pls_v6
			d#alds_v7 d#als_v7 f# f#s f#s_v2 f#als_v6 f#alds_v7 f#als_v7`, perVCPU: 2},
		{names: `b#as_v2 b#ps_v2 b#s_v2 d#_v3 d#s_v3 d#_v4 d#s_v4 d#a_v4 d#as_v4 d#d_v4 d#ds_v4 d#_v5 d#s_v5 d#d_v5 d#ds_v5 d#as_v5 d#ads_v5
			d#s_v6 d#ds_v6 d#as_v6 d#ads_v6 d#ps_v6 d#pds_v6 d#as_v7 d#ads_v7 dc#_v2 dc#s_v2 dc#as_v5 dc#ads_v5 dc#as_cc_v5 dc#ads_cc_v5
			dc#es_v5 dc#eds_v5 dc#as_v6 dc#ads_v6 dc#es_v6 dc#eds_v6 f#as_v6 f#as_v7 f#ads_v7`, perVCPU: 4},
		{names: "d#ps_v5 d#pds_v5", perVCPU: 4, memory: byNumber{64: 208}},
		{names: "d# ds# d#_v2 ds#_v2 d#_v2_promo ds#_v2_promo",
			vcpus:  byNumber{3: 4, 4: 8, 5: 16, 11: 2, 12: 4, 13: 8, 14: 16, 15: 20},
			memory: byNumber{2: 7, 3: 14, 4: 28, 5: 56, 11: 14, 12: 28, 13: 56, 14: 112, 15: 140}},
		{names: "g# gs#", vcpus: byNumber{1: 2, 2: 4, 3: 8, 4: 16, 5: 32}, memory: byNumber{1: 28, 2: 56, 3: 112, 4: 224, 5: 448}},

		{names: `a#m_v2 dc#s_v3 dc#ds_v3 e#s_v6 e#ds_v6 e#as_v7 e#ads_v7 ec#es_v6 ec#eds_v6 f#ams_v6 f#ams_v7 f#amds_v7
			l#s l#s_v2 l#s_v3 l#as_v3 l#s_v4 l#as_v4 l#aos_v4 m#ls`, perVCPU: 8},
		{names: "e#_v3 e#s_v3 e#i_v3 e#is_v3", perVCPU: 8, memory: byNumber{64: 432}},
		{names: "e#_v4 e#s_v4 e#d_v4 e#ds_v4 e#is_v4 e#ids_v4", perVCPU: 8, memory: byNumber{64: 504, 80: 504}},
		{names: `e#a_v4 e#as_v4 e#ias_v4 e#_v5 e#s_v5 e#d_v5 e#ds_v5 e#as_v5 e#ads_v5 e#bs_v5 e#bds_v5 e#i_v5 e#is_v5 e#id_v5 e#ids_v5
			e#ias_v5 e#iads_v5 e#ibs_v5 e#ibds_v5 e#as_v6 e#ads_v6 e#ps_v6 e#pds_v6 ec#ias_v5 ec#iads_v5 ec#as_v6 ec#ads_v6`,
			perVCPU: 8, memory: byNumber{96: 672, 104: 672, 112: 672}},
		{names: "e#ps_v5 e#pds_v5", perVCPU: 8, memory: byNumber{32: 208}},
		{names: "e#is_v6 e#ids_v6", memory: byNumber{192: 1832}},
		{names: "ec#as_v5 ec#ads_v5 ec#as_cc_v5 ec#ads_cc_v5", perVCPU: 8, memory: byNumber{32: 192, 96: 672}},
		{names: "ec#es_v5 ec#eds_v5 ec#ies_v5 ec#ieds_v5", perVCPU: 8, memory: byNumber{128: 768}},
		{names: "fx#mds fx#ms_v2 fx#mds_v2", perVCPU: 21, memory: byNumber{96: 1832}},

		{names: "hb#rs_v2 hb#rs_v3", memory: byNumber{120: 456}},
		{names: "hb#rs_v4", memory: byNumber{176: 768}},
		{names: "hc#rs hx#rs", memory: byNumber{44: 352, 176: 1408}},
		{names: "m# m#s m#ds_v2", perVCPU: 16},
		{names: "m#ts", perVCPU: 6},
		{names: "m#s_v2", memory: byNumber{64: 1024, 128: 2048, 208: 2850, 416: 5700}},
		{names: "m#m m#ms m#ms_v2 m#dms_v2", memory: byNumber{32: 875, 64: 1792, 128: 3892, 208: 5700, 416: 11400}},
		{names: "m#is_v2 m#ids_v2", memory: byNumber{192: 2048}},
		{names: "m#ims_v2 m#idms_v2", memory: byNumber{192: 4096}},
		{names: "m#s_v3 m#ds_v3", perVCPU: 20},
		{names: "m#bs_v3 m#bds_v3", perVCPU: 8, memory: byNumber{176: 1536, 416: 3800}},

		{names: "nc#as_t4_v3", memory: byNumber{4: 28, 8: 56, 16: 110, 64: 440}, gpus: byNumber{64: 4}},
		{names: "nc#s_v3 nc#rs_v3 nv#s_v2", memory: byNumber{6: 112, 12: 224, 24: 448}, gpus: byNumber{12: 2, 24: 4}},
		{names: "nc#ads_a10_v4", perVCPU: 12.5, gpus: byNumber{32: 2}},
		{names: "nc#ads_a100_v4", memory: byNumber{24: 220, 48: 440, 96: 880}, gpus: byNumber{48: 2, 96: 4}},
		{names: "nc#ads_h100_v5 nc#adis_h100_v5 ncc#ads_h100_v5", perVCPU: 8, gpus: byNumber{80: 2}},
		{names: "nd#rs_v2", memory: byNumber{40: 672}, gpus: byNumber{40: 8}},
		{names: "nd#asr_v4", memory: byNumber{96: 900}, gpus: byNumber{96: 8}},
		{names: "nd#amsr_a100_v4", memory: byNumber{96: 1800}, gpus: byNumber{96: 8}},
		{names: "nd#isr_h100_v5", memory: byNumber{96: 1900}, gpus: byNumber{96: 8}},
		{names: "nd#isr_h200_v5", memory: byNumber{96: 1850}, gpus: byNumber{96: 8}},
		{names: "nd#isr_mi300x_v5", memory: byNumber{96: 1850}, gpus: byNumber{96: 8}, vendor: AMD},
		{names: "nv#s_v3", memory: byNumber{12: 112, 24: 224, 48: 448}, gpus: byNumber{24: 2, 48: 4}},
		{names: "nv#as_v4", perVCPU: 3.5, gpus: byNumber{}, vendor: AMD},
		{names: "nv#ads_a10_v5", memory: byNumber{6: 55, 12: 110, 18: 220, 36: 440, 72: 880}, gpus: byNumber{72: 2}},
		{names: "nv#adms_a10_v5", memory: byNumber{36: 880}, gpus: byNumber{}},
	}
}

// azureName is the name of a size in its parts. Standard_E8-4ds_v5 is number 8 of the family e#ds_v5, with 4 active vCPUs.
type azureName struct {
	family string
	number int64
	// active is 0 unless the size is a constrained one.
	active int64
}

// parseAzure reads a name in any letter case, as Azure does. The number is 0 if it is no name of a size.
func parseAzure(vmSize string) azureName {
	text, isStandard := strings.CutPrefix(strings.ToLower(vmSize), "standard_")
	start := strings.IndexAny(text, digits)
	if !isStandard || start < 0 {
		return azureName{}
	}
	var name azureName
	var rest string
	name.number, rest = cutNumber(text[start:])
	if constrained, found := strings.CutPrefix(rest, "-"); found {
		name.active, rest = cutNumber(constrained)
	}
	name.family = text[:start] + "#" + rest
	return name
}

const digits = "0123456789"

// cutNumber returns the number that the text begins with, or 0, and the rest.
func cutNumber(text string) (int64, string) {
	rest := strings.TrimLeft(text, digits)
	number, err := strconv.ParseUint(strings.TrimSuffix(text, rest), 10, 10)
	if err != nil {
		return 0, rest
	}
	return int64(number), rest
}

// features returns the letters between the number and the version, such as ads.
func (n azureName) features() string {
	_, after, _ := strings.Cut(n.family, "#")
	letters, _, _ := strings.Cut(after, "_")
	return letters
}

// Azure returns the size of an Azure machine, such as Standard_D4s_v5.
func Azure(vmSize string) (Size, bool) {
	name := parseAzure(vmSize)
	for _, family := range azureFamilies() {
		if name.number > 0 && lists(family.names, name.family) {
			return family.size(name)
		}
	}
	return Size{}, false
}

func (f azureFamily) size(name azureName) (Size, bool) {
	size := Size{
		VCPUs:     cmp.Or(name.active, int64(f.vcpus.or(name.number, float64(name.number)))),
		MemoryMiB: mebibytes(f.memory.or(name.number, float64(name.number)*f.perVCPU)),
		Arch:      AMD64,
	}
	if strings.Contains(name.features(), "p") {
		size.Arch = ARM64
	}
	if f.gpus != nil {
		size.GPUs = int64(f.gpus.or(name.number, 1))
		size.Vendor = cmp.Or(f.vendor, NVIDIA)
	}
	return size, size.MemoryMiB > 0
}
