package eks

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/slipway/slipway/internal/platform/machine"
	"github.com/slipway/slipway/internal/platform/pool"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// capacityTypeLabel says how a node group's machines are paid for.
const capacityTypeLabel = "eks.amazonaws.com/capacityType"

// addMachines gives a node group its sizes, its count, and the labels that follow from them.
func addMachines(p *pool.Pool, group *tree.Node, log *report.Log) {
	p.Count = readCount(group, log)
	image := readImage(group.Get("amiType"), log)
	types := group.Get("instanceTypes")
	architectures := readTypes(p, types, image, log)
	if image.arch != "" {
		architectures = []string{string(image.arch)}
	}
	checkZones(group.Get("zones"), log)
	zones := texts(group.Get("zones"))

	limit(p, texts(types), types.At(), corev1.LabelInstanceTypeStable, corev1.LabelInstanceType)
	limit(p, architectures, cmp.Or(types, group.Get("amiType")).At(), corev1.LabelArchStable, "beta.kubernetes.io/arch")
	limit(p, zones, group.At("zones"), corev1.LabelTopologyZone, corev1.LabelFailureDomainBetaZone, EBSZoneLabel)
	if given := group.Get("capacityType"); given.Is(tree.String) {
		limit(p, []string{given.Text}, given.Pos, capacityTypeLabel)
	}
	capacityTypes := []string{"ON_DEMAND", "SPOT", "CAPACITY_BLOCK"}
	p.Bounds = append(p.Bounds, corev1.NodeSelectorRequirement{Key: capacityTypeLabel, Operator: corev1.NodeSelectorOpIn, Values: capacityTypes})
	if image.os != "" {
		limit(p, []string{image.os}, group.At("amiType"), corev1.LabelOSStable, "beta.kubernetes.io/os")
	}
}

// limit says that each of the labels has one of the values, if any are given. The group's own labels win.
func limit(p *pool.Pool, values []string, at tree.Pos, keys ...string) {
	for _, key := range keys {
		switch {
		case len(values) == 0 || slices.ContainsFunc(p.Labels, func(e pool.Entry) bool { return e.Key == key }):
		case len(values) == 1:
			p.Labels = append(p.Labels, pool.Entry{Key: key, Value: values[0], Pos: at, Why: "as an EKS node group"})
		default:
			p.Requirements = append(p.Requirements, corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: values})
		}
	}
}

// texts returns the distinct items of a list, or none if one is unknown.
func texts(list *tree.Node) []string {
	if list.HasUnknown() {
		return nil
	}
	var values []string
	for _, item := range list.Elements() {
		values = append(values, item.Str())
	}
	slices.Sort(values)
	return slices.Compact(values)
}

func readCount(group *tree.Node, log *report.Log) pool.Count {
	count := pool.Count{Pos: group.At("maxSize")}
	count.Least, _ = group.Get("minSize").Int()
	count.Most, count.Bounded = group.Get("maxSize").Int()
	if count.Bounded && count.Least > count.Most {
		log.Error(code.Invalid, group.At("minSize"), "minSize %d is above maxSize %d", count.Least, count.Most).
			Note(count.Pos, "maxSize is set here").Hint("lower minSize, or raise maxSize")
		return pool.Count{}
	}
	return count
}

func checkZones(zones *tree.Node, log *report.Log) {
	for _, zone := range zones.Elements() {
		if zone.Is(tree.String) && (strings.Count(zone.Text, "-") < 2 || pool.ValueFault(zone.Text) != "") {
			log.Error(code.Invalid, zone.Pos, "%q is not the name of a zone", zone.Text).Hint("write it like eu-west-1a, as nodes are labelled")
		}
	}
}

// image is what an amiType says of a node. A field is empty where it says nothing.
type image struct {
	name *tree.Node
	arch machine.Arch
	os   string
}

func readImage(amiType *tree.Node, log *report.Log) image {
	known := strings.Fields(`AL2_x86_64 AL2_x86_64_GPU AL2_ARM_64 AL2023_x86_64_STANDARD AL2023_ARM_64_STANDARD AL2023_x86_64_NEURON
		AL2023_x86_64_NVIDIA AL2023_ARM_64_NVIDIA BOTTLEROCKET_ARM_64 BOTTLEROCKET_x86_64 BOTTLEROCKET_ARM_64_FIPS BOTTLEROCKET_x86_64_FIPS
		BOTTLEROCKET_ARM_64_NVIDIA BOTTLEROCKET_x86_64_NVIDIA BOTTLEROCKET_ARM_64_NVIDIA_FIPS BOTTLEROCKET_x86_64_NVIDIA_FIPS
		WINDOWS_CORE_2019_x86_64 WINDOWS_FULL_2019_x86_64 WINDOWS_CORE_2022_x86_64 WINDOWS_FULL_2022_x86_64
		WINDOWS_CORE_2025_x86_64 WINDOWS_FULL_2025_x86_64 CUSTOM`)
	name := amiType.Str()
	found := image{name: amiType}
	if name == "" || name == "CUSTOM" {
		return found
	}
	if !slices.Contains(known, name) {
		log.Warn(code.Invalid, amiType.Pos, "EKS is not known to have the amiType %s", name).Hint("%s", suggest.Hint(name, known))
		return found
	}
	found.arch = machine.AMD64
	if strings.Contains(name, "ARM_64") {
		found.arch = machine.ARM64
	}
	found.os = "linux"
	if strings.HasPrefix(name, "WINDOWS") {
		found.os = "windows"
	}
	return found
}

// readTypes sets the group's machines. It returns their architectures, or none if one is not known.
func readTypes(p *pool.Pool, types *tree.Node, i image, log *report.Log) []string {
	var architectures []string
	allKnown := true
	for _, item := range types.Elements() {
		size, known := machine.AWS(item.Str())
		if !known {
			allKnown = false
			checkTypeName(item, log)
			p.Machines = append(p.Machines, pool.Machine{Size: item.Str(), Pos: item.Pos})
			continue
		}
		if i.arch != "" && size.Arch != i.arch {
			log.Error(code.Invalid, item.Pos, "%s is an %s machine, and the image %s is for %s", item.Text, size.Arch, i.name.Text, i.arch).
				Note(i.name.Pos, "the image is set here").Hint("use an amiType for %s, or another instance type", size.Arch)
		}
		reserve := reserved(item.Text, size)
		if i.name.IsSet() && i.os != "linux" {
			reserve = nil // Another image has reserves of its own.
		}
		p.Machines = append(p.Machines, pool.NewMachine(item.Text, size, reserve, item.Pos))
		if !slices.Contains(architectures, string(size.Arch)) {
			architectures = append(architectures, string(size.Arch))
		}
	}
	if !allKnown {
		return nil
	}
	return architectures
}

func checkTypeName(name *tree.Node, log *report.Log) {
	isWellFormed := strings.Count(name.Text, ".") == 1 && pool.ValueFault(name.Text) == "" && name.Text == strings.ToLower(name.Text)
	if name.Is(tree.String) && !isWellFormed {
		log.Error(code.Invalid, name.Pos, "%q is not the name of an instance type", name.Text).Hint("write it like m6i.xlarge")
	}
}

// reserved returns the least that EKS's image keeps of a machine (nodeadm/internal/kubelet/config.go in awslabs/amazon-eks-ami).
func reserved(instanceType string, size machine.Size) pool.Amounts {
	// It keeps 6% of the first core, 1% of the second, 0.5% of the next two and 0.25% of the rest.
	cores := size.VCPUs
	cpu := 60 + 10*min(cores-1, 1) + 5*min(max(cores-2, 0), 2) + 5*max(cores-4, 0)/2
	// Memory goes by the pods that the machine's network interfaces allow. These are the fewest among such sizes.
	pods := int64(17)
	if cores < 2 || size.MemoryMiB < 4096 || strings.HasPrefix(instanceType, "g4ad.") || strings.HasPrefix(instanceType, "d3") {
		pods = 4
	}
	const forEviction = 100
	return pool.Amounts{corev1.ResourceCPU: cpu, corev1.ResourceMemory: (11*pods + 255 + forEviction) << 20}
}
