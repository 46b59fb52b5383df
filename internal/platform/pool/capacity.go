package pool

import (
	"maps"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/slipway/slipway/internal/platform/machine"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Amounts are quantities as the scheduler counts them: CPU in thousandths, and the rest in whole units.
type Amounts map[corev1.ResourceName]int64

// AzureDisks is the resource that stands for the data disks which an Azure machine can attach.
const AzureDisks corev1.ResourceName = "attachable-volumes-azure-disk"

// MaxAmount is where amounts are cut off, so that a few can be added without overflow.
const MaxAmount = math.MaxInt64 / 16

// Amount returns a quantity of a resource as the scheduler counts it.
func Amount(name corev1.ResourceName, q resource.Quantity) int64 {
	scale := resource.Scale(0)
	if name == corev1.ResourceCPU {
		scale = resource.Milli
	}
	if q.Cmp(*resource.NewScaledQuantity(MaxAmount, scale)) > 0 {
		return MaxAmount
	}
	return q.ScaledValue(scale)
}

// Machine is one size of node.
type Machine struct {
	// Size is its name in the cloud, and may be empty.
	Size string
	// Allocatable is the most that can be left for pods. Nothing is known of a resource that it lacks.
	Allocatable Amounts
	Pos         tree.Pos
}

// NewMachine returns a machine of a known size, less what its platform reserves.
func NewMachine(name string, size machine.Size, reserved Amounts, at tree.Pos) Machine {
	left := NoGPUs()
	left[corev1.ResourceCPU] = size.VCPUs*1000 - reserved[corev1.ResourceCPU]
	left[corev1.ResourceMemory] = max(0, size.MemoryMiB<<20-reserved[corev1.ResourceMemory])
	if size.GPUs > 0 {
		left[gpuOf(size.Vendor)] = size.GPUs
	}
	return Machine{Size: name, Allocatable: left, Pos: at}
}

// NoGPUs returns the amounts of a machine of which only that is known.
func NoGPUs() Amounts { return Amounts{gpuOf(machine.NVIDIA): 0, gpuOf(machine.AMD): 0} }

func gpuOf(v machine.Vendor) corev1.ResourceName { return corev1.ResourceName(v + "/gpu") }

// IsGPU reports whether a resource is whole GPUs.
func IsGPU(name corev1.ResourceName) bool {
	return name == gpuOf(machine.NVIDIA) || name == gpuOf(machine.AMD)
}

// Count is the fewest and the most nodes of a pool.
type Count struct {
	Least int64
	// Most counts only where Bounded is set.
	Most    int64
	Bounded bool
	Pos     tree.Pos
}

// One returns the count of a pool that is a single machine.
func One(at tree.Pos) Count { return Count{Least: 1, Most: 1, Bounded: true, Pos: at} }

// Sysctls is what a pool's kubelets allow beyond the safe sysctls.
type Sysctls struct {
	// Known says that the files hold the kubelet's settings, so that Allowed is all there is.
	Known bool
	// Allowed are names, or prefixes that end in *.
	Allowed []string
	// Setting names the place to allow one, for a hint.
	Setting string
}

// Sizes returns the sizes that the pool's nodes may have, with its own allocatable on top. There is at least one.
func (p *Pool) Sizes() []Machine {
	machines := p.Machines
	if len(machines) == 0 {
		machines = []Machine{{Pos: p.Pos}}
	}
	if len(p.Allocatable) == 0 {
		return machines
	}
	sizes := make([]Machine, len(machines))
	for i, m := range machines {
		sizes[i] = Machine{Size: m.Size, Allocatable: Amounts{}, Pos: p.Allocatable[0].Pos}
		maps.Copy(sizes[i].Allocatable, m.Allocatable)
		for _, e := range p.Allocatable {
			name := corev1.ResourceName(e.Key)
			if q, ok := quantityOf(e); ok {
				sizes[i].Allocatable[name] = Amount(name, q)
			} else {
				delete(sizes[i].Allocatable, name)
			}
		}
	}
	return sizes
}

func quantityOf(e Entry) (resource.Quantity, bool) {
	// Unlike the plain parser, this bounds the exponent.
	var q resource.Quantity
	trial := report.New()
	checker := shape.Checker{Log: trial}
	shape.Decode(checker.Check(tree.NewString(e.Value, e.Pos), shape.Of[resource.Quantity](), e.Key), &q)
	return q, !e.Unknown && trial.Empty() && q.Sign() >= 0
}

func checkAllocatable(entries []Entry, log *report.Log) {
	native := []string{"cpu", "memory", "pods", "ephemeral-storage"}
	for _, e := range entries {
		isNamed := strings.Contains(e.Key, "/") || strings.HasPrefix(e.Key, corev1.ResourceHugePagesPrefix) ||
			strings.HasPrefix(e.Key, corev1.ResourceAttachableVolumesPrefix)
		if !isNamed && !slices.Contains(native, e.Key) {
			log.Error(code.Invalid, e.Pos, "a Node has no resource %s", e.Key).
				Hint("write cpu, memory, pods, ephemeral-storage, or a name with a domain, such as nvidia.com/gpu").Hint("%s", suggest.Hint(e.Key, native))
			continue
		}
		if _, ok := quantityOf(e); !ok && !e.Unknown {
			log.Error(code.Invalid, e.Pos, "allocatable %s is %q, which is no quantity of 0 or more", e.Key, e.Value).Hint("write it like 4, 3500m or 16Gi")
		}
	}
}
