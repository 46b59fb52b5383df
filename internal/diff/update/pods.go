package update

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/slipway/slipway/internal/diff/compare"
	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/syntax/tree"
)

const jobHint = "give the Job a new name with each change, or make it a hook, which is made anew each time"

// resizesSuspendedJobsSince is the version from which MutablePodResourcesForSuspendedJobs is on.
const resizesSuspendedJobsSince version.Minor = 36

func (c *checker) job() {
	template := c.at("spec.template")
	// A Job that the files have suspended is taken never to have started.
	if suspended := c.before("spec.suspend"); suspended.True() || suspended.Is(tree.Unknown) {
		template = c.exceptScheduling(template)
	}
	c.refuse(template, "spec.template cannot be changed", jobHint)

	if c.after("spec.completionMode").Str() != "Indexed" {
		c.fix("spec.completions", jobHint)
	} else if !compare.Equal(c.after("spec.completions"), c.after("spec.parallelism")) {
		c.refuse(c.at("spec.completions"), "spec.completions can be changed only together with an equal spec.parallelism", "set both to one number")
	}
}

// exceptScheduling drops the differences that a suspended Job allows in its template.
func (c *checker) exceptScheduling(template []compare.Difference) []compare.Difference {
	const spec = "spec.template.spec."
	if c.Kubernetes >= resizesSuspendedJobsSince {
		template = except(template, "spec.template.metadata", spec+"containers.*.resources", spec+"initContainers.*.resources")
	}
	template = except(template, "spec.template.metadata.labels", "spec.template.metadata.annotations",
		spec+"nodeSelector", spec+"tolerations", spec+"schedulingGates", spec+"affinity.nodeAffinity")
	return slices.DeleteFunc(template, func(d compare.Difference) bool { return d.Path.Is("spec", "template", "spec", "affinity") })
}

func (c *checker) pod() {
	const hint = "give the Pod a new name, or run it from a Deployment or a Job"
	rest := except(c.at("spec"), "spec.containers.*.image", "spec.initContainers.*.image",
		"spec.activeDeadlineSeconds", "spec.tolerations", "spec.schedulingGates")
	if len(c.before("spec.schedulingGates").Elements()) > 0 {
		rest = slices.DeleteFunc(rest, narrowsPlacement)
	}
	if len(rest) > 0 {
		c.refuse(rest, "a Pod's "+rest[0].Path[1].Key+" cannot be changed, beyond images and added tolerations", hint)
	}
	appArmor := slices.DeleteFunc(c.at("metadata.annotations"), func(d compare.Difference) bool {
		return !strings.HasPrefix(d.Path.Last(), corev1.DeprecatedAppArmorBetaContainerAnnotationKeyPrefix)
	})
	c.refuse(appArmor, "a Pod's AppArmor annotations cannot be changed", hint)

	before, had := c.before("spec.activeDeadlineSeconds").Int()
	after, has := c.after("spec.activeDeadlineSeconds").Int()
	if had && (!has || after > before) {
		c.refuse(c.at("spec.activeDeadlineSeconds"), "spec.activeDeadlineSeconds can only be lowered", hint)
	}
	if !allAmong(c.before("spec.tolerations"), c.after("spec.tolerations"), sameToleration) {
		c.refuse(c.at("spec.tolerations"), "a Pod's tolerations cannot be changed or removed", hint)
	}
	if !allAmong(c.after("spec.schedulingGates"), c.before("spec.schedulingGates"), compare.Equal) {
		c.refuse(c.at("spec.schedulingGates"), "spec.schedulingGates can only be removed", hint)
	}
}

// narrowsPlacement reports whether a difference is one that a pod with scheduling gates allows.
func narrowsPlacement(d compare.Difference) bool {
	const required = "requiredDuringSchedulingIgnoredDuringExecution"
	if d.Path.HasPrefix("spec", "nodeSelector") || d.Path.HasPrefix("spec", "affinity", "nodeAffinity", required) {
		return d.Old == nil
	}
	return d.Path.HasPrefix("spec", "affinity", "nodeAffinity") || d.Path.Is("spec", "affinity")
}

// allAmong reports whether each item of a list has its like in another.
func allAmong(list, other *tree.Node, alike func(a, b *tree.Node) bool) bool {
	for _, item := range list.Elements() {
		if !slices.ContainsFunc(other.Elements(), func(candidate *tree.Node) bool { return alike(item, candidate) }) {
			return false
		}
	}
	return true
}

func sameToleration(a, b *tree.Node) bool {
	differs := func(key string) bool { return a.Get(key).Str() != b.Get(key).Str() }
	return a.HasUnknown() || b.HasUnknown() || !slices.ContainsFunc([]string{"key", "operator", "value", "effect"}, differs)
}
