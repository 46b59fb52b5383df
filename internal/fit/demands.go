package fit

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/slipway/slipway/internal/platform/pool"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// nodeName is the key of a requirement on a node's name. It begins with a dot, so no label can have it.
const nodeName = ".name"

// requirement is one thing that a pod asks of a node's labels.
type requirement struct {
	corev1.NodeSelectorRequirement
	pos tree.Pos
	// hint replaces the usual one, for a requirement that no selector spells out.
	hint string
}

func (r requirement) String() string {
	key := r.Key
	values := strings.Join(r.Values, ", ")
	if key == nodeName {
		key = "name"
	}
	switch {
	case r.Operator == corev1.NodeSelectorOpIn && len(r.Values) == 1:
		return key + "=" + values
	case len(r.Values) == 0:
		return key + " " + string(r.Operator)
	}
	return key + " " + string(r.Operator) + " (" + values + ")"
}

// demands is what the pods of a workload ask of a node, as the scheduler sees it after admission.
type demands struct {
	workload
	// terms are alternatives: a node must meet all the requirements of one.
	terms       [][]requirement
	tolerations []corev1.Toleration
	// topology has the labels that a node needs for the pods to be spread over it, and volumes what their volumes ask of it.
	topology []requirement
	volumes  []volumeAffinity
	// bound says that the pod has a nodeName, so the scheduler never sees it.
	bound bool
	// incomplete says that some of this is unknown.
	incomplete bool
}

func (x *index) demandsOf(w workload) demands {
	template, _ := w.Pod()
	spec := w.podSpec()
	d := demands{
		workload:    w,
		tolerations: slices.Concat(template.Spec.Tolerations, automaticTolerations(w)),
		bound:       template.Spec.NodeName != "",
		incomplete:  w.Incomplete || !spec.Is(tree.Map),
	}
	for _, key := range []string{"nodeSelector", "affinity", "tolerations", "nodeName", "runtimeClassName"} {
		d.incomplete = d.incomplete || spec.Get(key).HasUnknown()
	}
	always := readNodeSelector(spec.Get("nodeSelector"))
	if d.bound {
		always = append(always, equals(nodeName, template.Spec.NodeName, spec.At("nodeName")))
	}
	// The scheduler passes over this, and the kubelet of any other system refuses the pod.
	if os := spec.Get("os", "name"); os.Str() == string(corev1.Windows) {
		always = append(always, equals(corev1.LabelOSStable, os.Text, os.Pos))
	}
	if class, found := x.runtimeClassOf(w); found {
		always = append(always, readNodeSelector(class.Defaulted.Get("scheduling", "nodeSelector"))...)
		d.addRuntimeTolerations(class)
	}
	if slices.Contains(x.Platform.AdmissionPlugins, pool.ExtendedResourceToleration) {
		d.addResourceTolerations()
	}
	if slices.Contains(x.Platform.AdmissionPlugins, pool.PodTolerationRestriction) {
		d.addNamespaceTolerations(x.clusterWide("Namespace", w.Namespace))
	}
	d.terms = readTerms(spec.Get("affinity", "nodeAffinity", required), always)
	if !d.bound && spec.Get("schedulerName").Str() == corev1.DefaultSchedulerName {
		d.topology = w.topologyKeys()
		d.volumes = x.storage.affinitiesOf(w)
	}
	return d
}

// topologyKeys returns the labels without which a node meets no topology spread constraint or pod affinity.
func (w workload) topologyKeys() []requirement {
	var keys []requirement
	for _, rule := range slices.Concat(w.spreadConstraints(), w.podSpec().Get("affinity", "podAffinity", required).Elements()) {
		if key := rule.Get("topologyKey"); key.Is(tree.String) {
			exists := corev1.NodeSelectorRequirement{Key: key.Text, Operator: corev1.NodeSelectorOpExists}
			keys = append(keys, requirement{exists, key.Pos, "label the nodes, or use another topologyKey; if something else adds the label, list it under provides.nodeLabels"})
		}
	}
	return keys
}

// signature is the same for pods that fit the same pools. With byPod, it also tells those apart that Fargate may.
func (d *demands) signature(byPod bool) string {
	var text strings.Builder
	for _, term := range d.terms {
		text.WriteString("|")
		for _, r := range term {
			fmt.Fprintf(&text, "%q%s%q", r.Key, r.Operator, r.Values)
		}
	}
	for _, t := range d.tolerations {
		text.WriteString(strings.Join([]string{"", t.Key, string(t.Operator), t.Value, string(t.Effect)}, "\x00"))
	}
	if d.bound || len(d.topology)+len(d.volumes) > 0 {
		fmt.Fprint(&text, d.bound, d.topology, d.volumes)
	}
	if byPod {
		fmt.Fprint(&text, d.Kind, d.Namespace, d.NamespaceUnknown, d.podLabelsUnknown(), d.template.Get("metadata").Value())
	}
	return text.String()
}

// runtimeClassOf returns the RuntimeClass that the pods name, if it is among the objects.
func (x *index) runtimeClassOf(w workload) (member, bool) {
	found := x.clusterWide("RuntimeClass", w.podSpec().Get("runtimeClassName").Str())
	if len(found) == 0 {
		return member{}, false
	}
	return found[0], true
}

// readTerms returns the terms of a required node affinity, each with the requirements that always apply.
func readTerms(affinity *tree.Node, always []requirement) [][]requirement {
	if !affinity.IsSet() {
		return [][]requirement{always}
	}
	var terms [][]requirement
	for _, term := range affinity.Get("nodeSelectorTerms").Elements() {
		own := readRequirements(term.Get("matchExpressions"))
		for _, r := range readRequirements(term.Get("matchFields")) {
			r.Key = nodeName // The only field that the server allows.
			own = append(own, r)
		}
		// An empty term matches no node.
		if len(own) > 0 {
			terms = append(terms, slices.Concat(always, own))
		}
	}
	return terms
}

func equals(key, value string, at tree.Pos) requirement {
	r := corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: []string{value}}
	return requirement{NodeSelectorRequirement: r, pos: at}
}

func readNodeSelector(selector *tree.Node) []requirement {
	var out []requirement
	for _, f := range selector.Entries() {
		at := f.Pos
		// If a release's values supplied the value, that is the line to change.
		if f.Value.Pos.Via != nil {
			at = f.Value.Pos
		}
		out = append(out, equals(f.Key, f.Value.Str(), at))
	}
	return out
}

func readRequirements(list *tree.Node) []requirement {
	var out []requirement
	for _, item := range list.Elements() {
		r := requirement{pos: item.Pos}
		shape.Decode(item, &r.NodeSelectorRequirement)
		out = append(out, r)
	}
	return out
}
