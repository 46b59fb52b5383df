package fit

import (
	"iter"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// parseSelector reads a LabelSelector. It returns false if that is absent, unknown or wrong.
func parseSelector(n *tree.Node) (labels.Selector, bool) {
	if !n.Is(tree.Map) || n.HasUnknown() {
		return nil, false
	}
	var written metav1.LabelSelector
	shape.Decode(n, &written)
	selector, err := metav1.LabelSelectorAsSelector(&written)
	return selector, err == nil
}

// labelTree is the labels of an object, as a selector reads them.
type labelTree struct{ node *tree.Node }

func (l labelTree) Has(key string) bool { return l.node.Get(key) != nil }

func (l labelTree) Get(key string) string { return l.node.Get(key).Str() }

func (l labelTree) Lookup(key string) (string, bool) { return l.Get(key), l.Has(key) }

// isSelectedBy reports whether a LabelSelector surely matches the pods.
func (w workload) isSelectedBy(n *tree.Node) bool {
	selector, ok := parseSelector(n)
	return ok && !w.podLabelsUnknown() && !readsAddedLabels(n) && selector.Matches(labelTree{w.podLabels()})
}

// readsAddedLabels reports whether a LabelSelector has a key that a controller puts on pods.
func readsAddedLabels(selector *tree.Node) bool {
	byExpression := func(e *tree.Node) bool { return addedByController(e.Get("key").Str()) }
	return slices.ContainsFunc(selector.Get("matchLabels").Keys(), addedByController) ||
		slices.ContainsFunc(selector.Get("matchExpressions").Elements(), byExpression)
}

// matching returns the workloads that a LabelSelector matches in a namespace, and whether there can be no others among the objects.
func (p podIndex) matching(namespace string, n *tree.Node) (found iter.Seq[workload], complete bool) {
	selector, ok := parseSelector(n)
	if !ok || readsAddedLabels(n) {
		return slices.Values([]workload(nil)), false
	}
	// The rarest label leaves the fewest to compare.
	candidates := p.byNamespace[namespace]
	narrow := func(key, value string) {
		if labelled := p.byLabel[podLabel{namespace, key, value}]; len(labelled) < len(candidates) {
			candidates = labelled
		}
	}
	for _, f := range n.Get("matchLabels").Entries() {
		narrow(f.Key, f.Value.Str())
	}
	for _, e := range n.Get("matchExpressions").Elements() {
		if values := e.Get("values").Elements(); e.Get("operator").Str() == "In" && len(values) == 1 {
			narrow(e.Get("key").Str(), values[0].Str())
		}
	}
	return func(yield func(workload) bool) {
		for _, w := range candidates {
			if !w.podLabelsUnknown() && selector.Matches(labelTree{w.podLabels()}) && !yield(w) {
				return
			}
		}
	}, !p.incomplete[namespace]
}

// matchesNone reports whether a LabelSelector surely matches the pods of no workload among the objects.
func (p podIndex) matchesNone(namespace string, selector *tree.Node) bool {
	found, complete := p.matching(namespace, selector)
	for range found {
		return false
	}
	return complete
}

// nearLabel is a label of some pods whose value is close to the one that a selector asks for.
type nearLabel struct {
	of    workload
	key   string
	value *tree.Node
}

// nearMiss returns a label that a selector's labels may be a typo of, or nil.
func (x *index) nearMiss(namespace string, wanted *tree.Node) *nearLabel {
	if !x.maySearch() {
		return nil
	}
	for _, w := range x.labelled().byNamespace[namespace] {
		for _, f := range wanted.Entries() {
			value := w.podLabels().Get(f.Key)
			isUnused := len(x.labelled().byLabel[podLabel{namespace, f.Key, f.Value.Str()}]) == 0
			if isUnused && value != nil && suggest.Closest(f.Value.Str(), []string{value.Str()}) != "" {
				return &nearLabel{w, f.Key, value}
			}
		}
	}
	return nil
}

func (x *index) noteNearMiss(finding *report.Finding, namespace string, wanted *tree.Node) {
	if near := x.nearMiss(namespace, wanted); near != nil {
		finding.Note(near.value.Pos, "the pods of %s have %s=%s", near.of, near.key, near.value.Str())
	}
}

// checkSelectsPods warns of a LabelSelector that matches no pod in its object's namespace. effect says what follows from that.
func (x *index) checkSelectsPods(m member, n *tree.Node, effect string) {
	selector, ok := parseSelector(n)
	if !ok || selector.Empty() || m.release.Incomplete || x.mayLack && !x.alone || !x.labelled().matchesNone(m.Namespace, n) {
		return
	}
	wanted := n.Get("matchLabels")
	isTypo := x.nearMiss(m.Namespace, wanted) != nil
	elsewhere := x.selectedElsewhere(m, n)
	// Without a cluster, only the workloads that come with it can show that it is meant for one of them.
	isAmongPods := slices.ContainsFunc(x.labelled().byNamespace[m.Namespace], func(w workload) bool { return x.together(m, w.member) })
	if !isTypo && (x.makers().mayMakePods(m) || x.providesWorkloads() || x.alone && !isAmongPods && elsewhere == nil) {
		return
	}
	// Charts leave the policy and the budget of a component in place when that is turned off, which does no harm.
	if m.isFromHelm() && (m.is("NetworkPolicy") || m.is("PodDisruptionBudget")) && !isTypo && !x.hasNamesake(m) {
		return
	}
	finding := x.log.Warn(code.NoPods, n.Pos, "%s selects %s, which no pods in its namespace have, so %s", m, selector, effect).
		Hint("make the selector match the pods' labels")
	x.noteNearMiss(finding, m.Namespace, wanted)
	if elsewhere != nil {
		finding.Note(elsewhere.namePos(), "the pods of %s match, in the namespace %s", elsewhere, elsewhere.Namespace)
	}
}

// isFromHelm reports whether Helm's templates gave the object, now or before it was saved.
func (m member) isFromHelm() bool {
	isLabelled := m.Defaulted.Get("metadata", "labels", "app.kubernetes.io/managed-by").Str() == "Helm"
	return isLabelled || m.release.Foreign && m.release.Installer == Helm
}

// hasNamesake reports whether a workload has an object's name, which shows that the object is meant for it.
func (x *index) hasNamesake(m member) bool {
	return slices.ContainsFunc([]string{"Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob"}, func(kind string) bool {
		return len(x.byName[objectKey{kind, m.Namespace, m.Name}]) > 0
	})
}

// selectedElsewhere returns a workload of another namespace that a LabelSelector matches, or nil.
func (x *index) selectedElsewhere(m member, n *tree.Node) *workload {
	if !x.maySearch() {
		return nil
	}
	for _, w := range x.workloads() {
		if x.placed(m) && x.placed(w.member) && x.together(m, w.member) && w.isSelectedBy(n) {
			return &w
		}
	}
	return nil
}

func (x *index) providesWorkloads() bool {
	return slices.ContainsFunc([]string{"Deployment", "StatefulSet", "DaemonSet", "Pod"}, x.providesKind)
}

// checkPodAffinity checks that there are pods for a workload's pods to run beside.
func (x *index) checkPodAffinity(w workload) {
	for _, term := range w.podSpec().Get("affinity", "podAffinity", required).Elements() {
		isLocal := term.Get("namespaces") == nil && term.Get("namespaceSelector") == nil
		selector := term.Get("labelSelector")
		if isLocal && (!x.alone || x.nearMiss(w.Namespace, selector.Get("matchLabels")) != nil) && w.Namespace != "kube-system" {
			x.checkSelectsPods(w.member, selector, "its pod affinity keeps it Pending")
		}
	}
}
