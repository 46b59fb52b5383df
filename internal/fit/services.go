package fit

import (
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

type podLabel struct{ namespace, key, value string }

// podIndex finds workloads by a label of their pods.
type podIndex struct {
	byLabel     map[podLabel][]workload
	byNamespace map[string][]workload
	// incomplete holds the namespaces where the labels of some pods are not known.
	incomplete map[string]bool
}

func (x *index) indexPods() podIndex {
	pods := podIndex{byLabel: map[podLabel][]workload{}, byNamespace: map[string][]workload{}, incomplete: map[string]bool{}}
	for _, m := range x.all {
		_, template := m.Pod()
		w := workload{m, template}
		// An object that could not be read may be a workload.
		if w.podLabelsUnknown() || m.Incomplete && m.Kind != "Service" || m.release.Incomplete {
			pods.incomplete[m.Namespace] = true
		}
		if template != nil {
			pods.byNamespace[m.Namespace] = append(pods.byNamespace[m.Namespace], w)
		}
		for _, f := range w.podLabels().Entries() {
			label := podLabel{m.Namespace, f.Key, f.Value.Str()}
			pods.byLabel[label] = append(pods.byLabel[label], w)
		}
	}
	return pods
}

// addedByController reports whether a workload's controller puts the label on its pods.
func addedByController(key string) bool {
	switch key {
	case "statefulset.kubernetes.io/pod-name", "apps.kubernetes.io/pod-index",
		"controller-revision-hash", "pod-template-hash", "job-name", "controller-uid":
		return true
	}
	return strings.HasPrefix(key, "batch.kubernetes.io/")
}

// selected returns the workloads that a selector matches, and whether there can be no others.
func (p podIndex) selected(namespace string, selector *tree.Node) (found []workload, complete bool) {
	if p.incomplete[namespace] || slices.ContainsFunc(selector.Keys(), addedByController) {
		return nil, false
	}
	// The rarest label leaves the fewest to compare.
	var candidates []workload
	for i, f := range selector.Fields {
		labelled := p.byLabel[podLabel{namespace, f.Key, f.Value.Str()}]
		if i == 0 || len(labelled) < len(candidates) {
			candidates = labelled
		}
	}
	for _, w := range candidates {
		if hasLabels(w, selector) {
			found = append(found, w)
		}
	}
	return found, true
}

func hasLabels(w workload, selector *tree.Node) bool {
	for _, f := range selector.Fields {
		label := w.podLabels().Get(f.Key)
		if label == nil || label.Str() != f.Value.Str() {
			return false
		}
	}
	return true
}

func (r *references) checkService(service member, labelled podIndex) {
	selector := service.spec().Get("selector")
	if len(selector.Entries()) == 0 || selector.HasUnknown() || service.spec().Get("type").Str() == "ExternalName" {
		return
	}
	selected, complete := labelled.selected(service.Namespace, selector)
	if !complete {
		return
	}
	if len(selected) == 0 {
		r.reportNoPods(service, selector)
		return
	}
	r.checkTargetPorts(service, selected)
}

// providesPods reports whether provides.objects lists a workload that
// is named like the Service, or like a value in its selector.
func (r *references) providesPods(service member, selector *tree.Node) bool {
	names := []string{service.Name}
	for _, f := range selector.Fields {
		names = append(names, f.Value.Str())
	}
	for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet", "Pod"} {
		for _, name := range names {
			if r.provided(kind, service.Namespace, name) {
				return true
			}
		}
	}
	return false
}

func (r *references) reportNoPods(service member, selector *tree.Node) {
	if r.alone {
		r.reportMissedNamesake(service, selector)
		return
	}
	if r.providesPods(service, selector) || r.makers().mayMakePods(service) && !r.hasNamesake(service) && r.nearMiss(service.Namespace, selector) == nil {
		return
	}
	var pairs []string
	for _, f := range selector.Fields {
		pairs = append(pairs, f.Key+"="+f.Value.Str())
	}
	finding := r.log.Warn(code.NoPods, selector.Pos, "%s selects %s, which no pods of %s have in its namespace", service, strings.Join(pairs, ","), report.ThisCluster).
		Hint("if its pods come from elsewhere, list Deployment/%s under provides.objects", service.Name)
	r.noteNearMiss(finding, service.Namespace, selector)
}

// reportMissedNamesake is for a Service with no cluster, whose pods may be anywhere. A workload of its name that comes with it is the one that is meant.
func (r *references) reportMissedNamesake(service member, selector *tree.Node) {
	for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet"} {
		m, found := r.lookUp(service, kind, service.Name)
		if !found || r.loose && m.places()[1] != service.places()[1] {
			continue
		}
		_, template := m.Pod()
		isLacking := func(f tree.Field) bool { return template.Get("metadata", "labels", f.Key).Str() != f.Value.Str() }
		lacking := selector.Fields[max(0, slices.IndexFunc(selector.Fields, isLacking))]
		r.log.Warn(code.NoPods, lacking.Value.Pos, "%s selects %s=%s, which the pods of %s do not have", service, lacking.Key, lacking.Value.Str(), m).
			Note(template.At("metadata", "labels"), "their labels are here").Hint("give the selector and the pods the same labels")
		return
	}
}
