package admission

import (
	"cmp"
	"slices"
	"strings"

	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/predicates/rules"

	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/kube/kinds"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// binding is a policy as one ValidatingAdmissionPolicyBinding applies it.
type binding struct {
	*kube.Object
	spec   registration.ValidatingAdmissionPolicyBindingSpec
	policy *policy
}

// policies is the bindings among the objects, with what they read.
type policies struct {
	*checker
	bindings   []binding
	namespaces map[string][]*kube.Object
	// params holds the objects that a policy may take as parameters.
	params map[paramKey][]*kube.Object
}

// paramKey finds objects of a kind. An empty name stands for all in the namespace.
type paramKey struct {
	groupKind
	namespace, name string
}

func (c *checker) checkPolicies() {
	p := policies{checker: c, bindings: c.readBindings(), namespaces: map[string][]*kube.Object{}, params: map[paramKey][]*kube.Object{}}
	if len(p.bindings) == 0 {
		return
	}
	for _, o := range c.Objects {
		if o.Kind == "Namespace" && o.Typed != nil {
			p.namespaces[o.Name] = append(p.namespaces[o.Name], o)
		}
		for _, name := range slices.Compact([]string{"", o.Name}) {
			key := paramKey{groupKindOf(o), c.namespaceOf(o), name}
			p.params[key] = append(p.params[key], o)
		}
	}
	for _, o := range c.Objects {
		// No policy sees the objects of admission itself.
		if kinds.Group(o.APIVersion) == registration.GroupName && strings.Contains(o.Kind, "AdmissionPolicy") {
			continue
		}
		for _, r := range c.requestsFor(o) {
			if p.refuse(r) {
				break
			}
		}
	}
}

func (c *checker) readBindings() []binding {
	isSound := func(o *kube.Object, kind string) bool {
		return o.Kind == kind && kinds.Group(o.APIVersion) == registration.GroupName && !o.Defaulted.Get("spec").HasUnknown()
	}
	byName := map[string]*policy{}
	for _, o := range c.Objects {
		if isSound(o, "ValidatingAdmissionPolicy") {
			_, twice := byName[o.Name]
			byName[o.Name] = newPolicy(o)
			if twice {
				byName[o.Name] = nil // Either may be the one in force.
			}
		}
	}
	var bindings []binding
	for _, o := range c.Objects {
		if !isSound(o, "ValidatingAdmissionPolicyBinding") {
			continue
		}
		b := binding{Object: o}
		shape.Decode(o.Defaulted.Get("spec"), &b.spec)
		b.policy = byName[b.spec.PolicyName]
		if b.policy != nil && (b.does(registration.Deny) || b.does(registration.Warn)) {
			bindings = append(bindings, b)
		}
	}
	return bindings
}

func (b binding) does(action registration.ValidationAction) bool {
	return slices.Contains(b.spec.ValidationActions, action)
}

// refuse reports what the policies say of a request, and returns whether one denies it.
func (p policies) refuse(r *request) bool {
	denied := false
	for _, b := range p.bindings {
		constraints := b.policy.spec.MatchConstraints
		if constraints == nil || !p.matches(constraints, r) || b.spec.MatchResources != nil && !p.matches(b.spec.MatchResources, r) {
			continue
		}
		for _, param := range p.paramsOf(b, r) {
			if failure, failed := b.policy.evaluate(r, param, p.namespaceObject(r)); failed {
				p.reportFailure(b, r, failure)
				denied = denied || b.does(registration.Deny)
				break
			}
		}
	}
	return denied
}

func (p policies) reportFailure(b binding, r *request, f failure) {
	verb := "refuses"
	if !b.does(registration.Deny) {
		verb = "warns of"
	}
	refused := refusal{of: r.of, resource: r.GetResource().Resource, code: code.Policy, at: r.posOf(f.expression)}
	refused.doubtful = !b.does(registration.Deny) || r.doubts(f.expression)
	finding := p.report(refused, "policy %s %s %s: %s", b.policy.Name, verb, r.subject, f.message).
		SameAs(b.policy.Name).Note(f.at, "the rule is here")
	if f.isError {
		finding.Hint("the expression fails on this object, and the policy's failurePolicy is Fail; test optional fields with has()")
	}
}

// matches reports whether a request is surely among the resources that a policy or a binding names.
func (p policies) matches(m *registration.MatchResources, r *request) bool {
	matchesRule := func(rule registration.NamedRuleWithOperations) bool {
		matcher := rules.Matcher{Rule: rule.RuleWithOperations, Attr: r}
		return matcher.Matches() && (len(rule.ResourceNames) == 0 || slices.Contains(rule.ResourceNames, r.GetName()))
	}
	// An exclusion also covers the other versions of a resource, and a name that is not known.
	mayExclude := func(rule registration.NamedRuleWithOperations) bool {
		rule.APIVersions = []string{"*"}
		if r.GetName() == "" && r.of.Kind != "Pod" {
			rule.ResourceNames = nil
		}
		return matchesRule(rule)
	}
	if len(m.ResourceRules) > 0 && !slices.ContainsFunc(m.ResourceRules, matchesRule) || slices.ContainsFunc(m.ExcludeResourceRules, mayExclude) {
		return false
	}
	return selects(m.ObjectSelector, r.labels) && p.inNamespaces(m.NamespaceSelector, r)
}

// selects reports whether a selector, which may be nil, surely matches labels.
func selects(selector *metav1.LabelSelector, written *tree.Node) bool {
	if selector == nil {
		return true
	}
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil || !parsed.Empty() && written.HasUnknown() {
		return false
	}
	set := labels.Set{}
	for _, f := range written.Entries() {
		set[f.Key] = f.Value.Str()
	}
	return parsed.Matches(set)
}

func (p policies) inNamespaces(selector *metav1.LabelSelector, r *request) bool {
	switch declared := p.namespaces[r.GetNamespace()]; {
	case r.of.Kind == "Namespace":
		return selects(selector, r.labels)
	case selector == nil || r.GetNamespace() == "":
		return true
	case len(declared) == 1:
		return selects(selector, declared[0].Defaulted.Get("metadata", "labels"))
	}
	// Of a namespace from elsewhere, only the label with its name is known.
	isOther := func(e metav1.LabelSelectorRequirement) bool { return e.Key != corev1.LabelMetadataName }
	_, byName := selector.MatchLabels[corev1.LabelMetadataName]
	if slices.ContainsFunc(selector.MatchExpressions, isOther) || len(selector.MatchLabels) > 1 || len(selector.MatchLabels) == 1 && !byName {
		return false
	}
	return selects(selector, tree.NewMap(tree.Pos{}).SetString(corev1.LabelMetadataName, r.GetNamespace()))
}

// namespaceObject returns the Namespace of a request, or nil if the files do not settle it.
func (p policies) namespaceObject(r *request) *corev1.Namespace {
	declared := p.namespaces[r.GetNamespace()]
	if len(declared) != 1 || declared[0].Defaulted.HasUnknown() {
		return nil
	}
	return declared[0].Typed.(*corev1.Namespace)
}

// paramsOf returns the parameters to run a policy with, where a nil one stands for none.
// Those that are not among the objects may come from elsewhere, so the policy is then not run.
func (p policies) paramsOf(b binding, r *request) []*request {
	kind := b.policy.spec.ParamKind
	ref := b.spec.ParamRef
	if kind == nil || ref == nil {
		return []*request{nil}
	}
	key := paramKey{groupKind{kinds.Group(kind.APIVersion), kind.Kind}, cmp.Or(ref.Namespace, r.GetNamespace()), ref.Name}
	found := p.params[key]
	if found == nil && ref.Namespace == "" {
		key.namespace = ""
		found = p.params[key]
	}
	if ref.Name != "" && len(found) > 1 {
		return nil
	}
	var params []*request
	for _, o := range found {
		if !o.Defaulted.HasUnknown() && selects(ref.Selector, o.Defaulted.Get("metadata", "labels")) {
			params = append(params, p.requestFor(o))
		}
	}
	return params
}
