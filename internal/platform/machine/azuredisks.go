package machine

import "strings"

// EphemeralOSDisk returns the largest ephemeral OS disk, in GiB, that an Azure size holds: the larger of its
// cache and its temporary disk. That is 0 for a size that can have none. It knows only the common families.
func EphemeralOSDisk(vmSize string) (gib int64, known bool) {
	name := parseAzure(vmSize)
	size, known := Azure(vmSize)
	if !known || name.active > 0 {
		return 0, false
	}
	switch {
	case lists(`d#_v2 d#_v3 e#_v3 d#_v4 d#s_v4 e#_v4 e#s_v4 d#_v5 d#s_v5 d#as_v5 d#ls_v5 d#ps_v5 d#pls_v5 e#_v5 e#s_v5 e#as_v5 e#ps_v5 e#bs_v5
		d#s_v6 d#ls_v6 d#as_v6 d#als_v6 d#ps_v6 d#pls_v6 e#s_v6 e#as_v6 e#ps_v6 dc#s_v3`, name.family):
		return 0, true
	case name.family == "ds#_v2" && name.number <= 5:
		return 43 * size.VCPUs, true
	case name.family == "f#s_v2" && name.number <= 64:
		return 16 * size.VCPUs, true
	case lists("d#s_v3 e#s_v3", name.family):
		return 25 * size.VCPUs, true
	case lists("d#ds_v4 d#ds_v5 d#ads_v5 d#lds_v5 d#pds_v5 d#plds_v5 e#ds_v4 e#ds_v5 e#ads_v5 e#bds_v5", name.family):
		return 75 * size.VCPUs / 2, true
	}
	return 0, false
}

// LacksPremiumStorage reports whether an Azure size is known to attach no Premium SSD. Those that can have an s in their names.
func LacksPremiumStorage(vmSize string) bool {
	name := parseAzure(vmSize)
	// From v5 on, Azure's documents disagree on the sizes without an s.
	return lists("a#_v2 a#m_v2 d# d#_v2 d#_v3 d#_v4 d#a_v4 d#d_v4 e#_v3 e#_v4 e#a_v4 e#d_v4 f#", name.family)
}

// DataDisks returns how many disks an Azure size attaches. It knows the D and E sizes of v3 to v5 with up to 16 vCPUs.
func DataDisks(vmSize string) (count int64, known bool) {
	name := parseAzure(vmSize)
	_, known = Azure(vmSize)
	series, _, _ := strings.Cut(name.family, "#")
	_, version, _ := strings.Cut(name.family, "_")
	if !known || !lists("d e", series) || !lists("v3 v4 v5", version) || name.number > 16 {
		return 0, false
	}
	return 2 * name.number, true
}
