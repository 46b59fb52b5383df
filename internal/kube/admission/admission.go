// Package admission reports what the API server's admission plugins refuse, where the objects
// themselves hold the rule: a LimitRange, a ResourceQuota or a ValidatingAdmissionPolicy.
package admission

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/kube/field"
	"github.com/slipway/slipway/internal/kube/kinds"
	"github.com/slipway/slipway/internal/kube/pods"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Input is objects that go to one cluster.
type Input struct {
	Objects []*kube.Object
	Pods    *pods.Set
	// Unchecked says that the cluster gets further objects, among which may be a LimitRange that fills in what a pod leaves out.
	Unchecked bool
	// Loose says that two files may be for two clusters, so that only the objects of one file add up.
	Loose bool
}

type checker struct {
	Input
	log *report.Log
	// mutators holds an object that may change requests before they are judged, by their resource. * stands for any.
	mutators map[string]*kube.Object
	crds     map[groupKind]*kube.Object
	// rules counts the rules of each name.
	rules map[identity]int
}

// governs reports whether a LimitRange or a ResourceQuota surely meets an object of its namespace. Among loose files, one that
// names no namespace goes only with its own folder, and one that another file has too goes only with its own file.
func (c *checker) governs(rule, o *kube.Object) bool {
	ruleFile := rule.Node.Pos.File
	file := o.Node.Pos.File
	if !c.Loose || ruleFile == file {
		return true
	}
	isPlaced := rule.Node.Get("metadata", "namespace").IsSet() || filepath.Dir(ruleFile) == filepath.Dir(file)
	return isPlaced && c.rules[identityOf(rule)] == 1
}

type identity struct {
	groupKind
	namespace, name string
}

func identityOf(o *kube.Object) identity { return identity{groupKindOf(o), o.Namespace, o.Name} }

type groupKind struct{ group, kind string }

func groupKindOf(o *kube.Object) groupKind { return groupKind{kinds.Group(o.APIVersion), o.Kind} }

// Check reports the objects, and the pods of workloads, that the rules among the objects refuse.
func Check(in Input, log *report.Log) {
	if !slices.ContainsFunc(in.Objects, isRule) {
		return
	}
	c := &checker{Input: in, log: log.Alike(), mutators: map[string]*kube.Object{}, crds: map[groupKind]*kube.Object{}, rules: map[identity]int{}}
	c.Objects = slices.DeleteFunc(slices.Clone(in.Objects), func(o *kube.Object) bool {
		return o.Incomplete || o.Defaulted.Get("metadata", "namespace").Is(tree.Unknown)
	})
	for _, o := range c.Objects {
		c.index(o)
	}
	refused := c.checkLimitRanges()
	c.checkQuotas(refused)
	c.checkPolicies()
}

func isRule(o *kube.Object) bool {
	return o.Typed != nil && (o.Kind == "LimitRange" || o.Kind == "ResourceQuota" || o.Kind == "ValidatingAdmissionPolicyBinding")
}

func (c *checker) index(o *kube.Object) {
	spec := o.Defaulted.Get("spec")
	var rules []*tree.Node
	switch group := kinds.Group(o.APIVersion); {
	case isRule(o):
		c.rules[identityOf(o)]++
	case o.Kind == "CustomResourceDefinition":
		c.crds[groupKind{spec.Get("group").Str(), spec.Get("names", "kind").Str()}] = o
	case o.Kind == "MutatingWebhookConfiguration":
		for _, webhook := range o.Defaulted.Get("webhooks").Elements() {
			rules = append(rules, webhook.Get("rules").Elements()...)
		}
	case o.Kind == "MutatingAdmissionPolicy":
		rules = spec.Get("matchConstraints", "resourceRules").Elements()
	case group == "mutations.gatekeeper.sh", o.Kind == "MutatingPolicy",
		group == "kyverno.io" && spec.Any(func(n *tree.Node) bool { return n.Get("mutate") != nil }):
		c.mutators["*"] = o
	}
	for _, rule := range rules {
		for _, name := range rule.Get("resources").Elements() {
			if isBuiltinRule(rule) || name.Str() != "*" {
				c.mutators[strings.TrimSuffix(name.Str(), "/*")] = o
			}
		}
	}
}

// isBuiltinRule reports whether a rule names one of Kubernetes' own groups.
func isBuiltinRule(rule *tree.Node) bool {
	return slices.ContainsFunc(rule.Get("apiGroups").Elements(), func(group *tree.Node) bool {
		return group.Str() == "*" || kinds.HasGroup(group.Str())
	})
}

// resourceOf returns the name of an object's kind in URLs and rules, such as networkpolicies.
func (c *checker) resourceOf(o *kube.Object) string {
	if plural := c.crds[groupKindOf(o)]; plural != nil {
		return plural.Defaulted.Get("spec", "names", "plural").Str()
	}
	name := strings.ToLower(o.Kind)
	switch {
	case name == "endpoints":
		return name
	case strings.HasSuffix(name, "s"):
		return name + "es"
	case strings.HasSuffix(name, "y") && !strings.HasSuffix(name, "ay"):
		return strings.TrimSuffix(name, "y") + "ies"
	}
	return name + "s"
}

// refusal is a request that a rule refuses.
type refusal struct {
	// of is the object, or the workload whose pod or claim is refused. resource is that of the request.
	of       *kube.Object
	resource string
	code     code.Code
	at       tree.Pos
	// doubtful makes it a warning.
	doubtful bool
}

// report logs a refusal. It is an error unless something in the files may change the request, or it may never be made.
func (c *checker) report(r refusal, format string, args ...any) *report.Finding {
	spec := r.of.Defaulted.Get("spec")
	replicas, counted := spec.Get("replicas").Int()
	isIdle := counted && replicas == 0 || spec.Get("suspend").True()
	mender := cmp.Or(c.mutators[r.resource], c.mutators["*"])
	if r.resource == "pods" {
		mender = cmp.Or(mender, c.Pods.Resizer(r.of))
	}
	// A hook that runs only before the first install may come before the rule itself.
	isEarly := slices.Equal(r.of.Listed(kube.HelmHook), []string{"pre-install"})
	severity := diag.Error
	if r.doubtful || mender != nil || isEarly || r.of.IsTest() || isIdle && r.resource == "pods" {
		severity = diag.Warning
	}
	finding := c.log.Add(severity, r.code, r.at, format, args...)
	if mender != nil {
		finding.Note(namePos(mender), "%s may change the request first", title(mender))
	}
	return finding
}

func title(o *kube.Object) string { return field.Title(o.Defaulted) }

func namePos(o *kube.Object) tree.Pos { return o.Defaulted.At("metadata", "name") }

// podsOf names the pods of a workload in a message.
func podsOf(o *kube.Object) string {
	if o.Kind == "Pod" {
		return title(o)
	}
	return "the pods of " + title(o)
}

// claim is a PersistentVolumeClaim, or a template of some.
type claim struct {
	spec *tree.Node
	// count is how many there surely are.
	count int64
}

func (c *checker) claimsOf(o *kube.Object) []claim {
	if o.Typed == nil {
		return nil
	}
	if o.Kind == "PersistentVolumeClaim" {
		return []claim{{o.Defaulted.Get("spec"), 1}}
	}
	_, template := o.Pod()
	templates := slices.Clone(o.Defaulted.Get("spec", "volumeClaimTemplates").Elements())
	for _, volume := range template.Get("spec", "volumes").Elements() {
		if ephemeral := volume.Get("ephemeral", "volumeClaimTemplate"); ephemeral != nil {
			templates = append(templates, ephemeral)
		}
	}
	var claims []claim
	for _, one := range templates {
		claims = append(claims, claim{one.Get("spec"), c.Pods.Replicas(o).Least})
	}
	return claims
}

// size returns the storage that the claim asks for, where that is known.
func (c claim) size() (resource.Quantity, tree.Pos, bool) {
	n := c.spec.Get("resources", "requests", "storage")
	q, err := resource.ParseQuantity(n.Canonical())
	return q, n.At(), n.IsScalar() && err == nil
}
