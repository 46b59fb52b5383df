package fit

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// references checks the names by which objects refer to each other.
type references struct {
	*index
	// routed holds the ports that an Ingress sends traffic to.
	routed map[servicePort]bool
	// neighbours and typoSearches are for reportTypo.
	neighbours   func() map[objectKey][]string
	typoSearches int
	// copies is for nearestCopy.
	copies func() map[copyKey][]member
}

// servicePort is one item of a Service's ports.
type servicePort struct {
	service *kube.Object
	port    *tree.Node
}

func (x *index) checkReferences() {
	r := &references{index: x, routed: map[servicePort]bool{}, neighbours: sync.OnceValue(x.namesByNamespace)}
	r.copies = sync.OnceValue(x.copiesByPlace)
	var services []member
	for _, m := range x.all {
		if m.Incomplete || m.NamespaceUnknown {
			continue
		}
		_, template := m.Pod()
		switch {
		case template != nil:
			r.checkPod(workload{m, template})
		case m.is("ServiceAccount"):
			r.checkPullSecrets(m, m.Defaulted)
		case m.is("Ingress"):
			r.checkBackends(m)
		case m.is("HorizontalPodAutoscaler"):
			r.checkAutoscaler(m)
		case m.is("Service"):
			services = append(services, m)
		}
	}
	// Services come last, when it is known which of their ports the Ingresses use.
	pods := x.labelled()
	for _, service := range services {
		r.checkService(service, pods)
	}
}

// lookUp returns the object that a name refers to, if there is exactly one and it can be read.
func (r *references) lookUp(from member, kind, name string) (member, bool) {
	key := objectKey{kind, from.Namespace, name}
	if r.loose && len(r.byName[key]) > 1 {
		return r.nearestCopy(key, from)
	}
	return r.find(kind, from.Namespace, name)
}

// require is lookUp for an object that must exist. It warns if the cluster has none.
func (r *references) require(from member, kind string, name *tree.Node) (member, bool) {
	if !name.Is(tree.String) || name.Text == "" {
		return member{}, false
	}
	key := objectKey{kind, from.Namespace, name.Text}
	exists := len(r.byName[key]) > 0 || inEveryNamespace(key)
	switch {
	case exists:
	case r.Incomplete:
		r.reportTypo(from, key, name.Pos)
	case !r.provided(kind, from.Namespace, name.Text) && !r.makers().mayMake(key, from):
		r.reportMissing(from, key, name.Pos)
	}
	return r.lookUp(from, kind, name.Text)
}

// inEveryNamespace reports whether Kubernetes itself creates the object.
func inEveryNamespace(key objectKey) bool {
	return key.kind == "ServiceAccount" && key.name == "default" || key.kind == "ConfigMap" && key.name == "kube-root-ca.crt"
}

// warnIfAbsent reports an object that a name refers to, if the cluster surely lacks it.
func (x *index) warnIfAbsent(from member, kind, namespace string, name *tree.Node) {
	if key := (objectKey{kind, namespace, name.Str()}); key.name != "" && x.lacks(key, from) {
		x.reportMissing(from, key, name.Pos)
	}
}

func (x *index) reportMissing(from member, key objectKey, at tree.Pos) *report.Finding {
	where := " in the namespace " + key.namespace
	switch key.namespace {
	case "":
		where = ""
	case from.Namespace:
		where = " in its namespace"
	}
	hint := "if it comes from elsewhere, list " + key.kind + "/" + key.name + " under provides.objects"
	if x.Platform.Cloud == "" {
		hint = "add it; if it comes from elsewhere, silence " + string(code.MissingObject)
	}
	finding := x.log.Warn(code.MissingObject, at, "%s refers to %s %s, which no release of %s has%s", from, key.kind, key.name, report.ThisCluster, where).
		Hint("%s", hint)
	if !x.maySearch() {
		return finding
	}
	var neighbours []string
	for _, m := range x.all {
		switch {
		case m.Kind == key.kind && m.Namespace == key.namespace:
			neighbours = append(neighbours, m.Name)
		case m.Kind == key.kind && m.Name == key.name:
			finding.Note(m.namePos(), "there is one in the namespace %s", m.Namespace)
		}
	}
	return finding.Hint("%s", hintOr(key.name, neighbours, hint))
}

func (r *references) checkAutoscaler(m member) {
	ref := m.spec().Get("scaleTargetRef")
	kind := ref.Get("kind")
	if !kind.Is(tree.String) {
		return
	}
	if !slices.Contains([]string{"apps/v1", "batch/v1", "v1"}, ref.Get("apiVersion").Str()) {
		r.require(m, kind.Text, ref.Get("name"))
		return
	}
	scalable := []string{"Deployment", "StatefulSet", "ReplicaSet", "ReplicationController"}
	for _, known := range scalable {
		// The controller's REST mapper also knows each kind in lower case.
		if kind.Text == known || kind.Text == strings.ToLower(known) {
			r.require(m, known, ref.Get("name"))
			return
		}
	}
	hint := cmp.Or(suggest.Hint(kind.Text, scalable), "it can scale a Deployment or a StatefulSet")
	r.log.Error(code.ScaleTarget, kind.Pos, "%s cannot scale a %s", m, kind.Text).Hint("%s", hint)
}
