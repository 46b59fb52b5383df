package fit

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// checkGoverningService checks the Service that gives the pods of a StatefulSet their DNS names.
func (x *index) checkGoverningService(set member) {
	name := set.spec().Get("serviceName")
	_, template := set.Pod()
	w := workload{set, template}
	if name.Str() == "" || template == nil || w.podLabelsUnknown() {
		return
	}
	selects := func(service member) bool {
		selector := service.spec().Get("selector")
		return selector.HasUnknown() || len(selector.Entries()) > 0 && (hasLabels(w, selector) || slices.ContainsFunc(selector.Keys(), addedByController))
	}
	key := objectKey{"Service", set.Namespace, name.Text}
	service, found := x.find(key.kind, key.namespace, key.name)
	const effect = "so its pods get no DNS names of their own"
	// Many charts name a Service that they do not need.
	needsNames := w.usesPodNames(name.Text) || !set.isFromHelm()
	hasPeers := x.pods.Replicas(set.Object).Most > 1
	switch {
	case found && x.together(set, service) && len(service.spec().Get("selector").Entries()) > 0 && !selects(service):
		x.log.Warn(code.Unsuited, name.Pos, "%s names %s, which does not select its pods, %s", set, service, effect).
			Note(service.spec().At("selector"), "its selector is here").Hint("make the selector match the pods' labels")
	case found && x.together(set, service) && hasPeers && needsNames && !isHeadless(service):
		x.log.Warn(code.Unsuited, name.Pos, "%s names %s, which is not headless, %s", set, service, effect).
			Note(service.spec().At("clusterIP"), "the Service is here").Hint("name a Service with clusterIP: None")
	case len(x.byName[key]) > 0 || x.listed(key) || x.mayLack && !x.alone || set.release.Incomplete:
	default:
		i := -1
		if x.maySearch() {
			i = slices.IndexFunc(x.each("Service"), func(m member) bool {
				return m.Namespace == set.Namespace && isHeadless(m) && selects(m) && x.together(set, m)
			})
		}
		if i >= 0 {
			meant := x.each("Service")[i]
			x.log.Warn(code.MissingObject, name.Pos, "%s names the Service %s, which is not among the objects, %s", set, name.Text, effect).
				Note(meant.namePos(), "this headless Service selects them").Hint("did you mean %s?", meant.Name)
		} else if needsNames {
			x.warnIfAbsent(set, key.kind, key.namespace, name)
		}
	}
}

func isHeadless(service member) bool {
	clusterIP := service.spec().Get("clusterIP")
	return clusterIP.Str() == corev1.ClusterIPNone || clusterIP.Is(tree.Unknown)
}

// usesPodNames reports whether a StatefulSet's pods are told a name under its Service, such as db-0.db.
func (w workload) usesPodNames(service string) bool {
	return w.template.Any(func(n *tree.Node) bool { return strings.Contains(n.Text, "."+service) })
}

// checkEndpoints checks endpoints that are written by hand. A port of a Service gets only those of its own name.
func (x *index) checkEndpoints(m member) {
	name := m.Name
	var ports []*tree.Node
	for _, subset := range m.Defaulted.Get("subsets").Elements() {
		ports = append(ports, subset.Get("ports").Elements()...)
	}
	if m.Kind == "EndpointSlice" {
		name = m.Defaulted.Get("metadata", "labels", "kubernetes.io/service-name").Str()
		ports = m.Defaulted.Get("ports").Elements()
	}
	service, found := x.find("Service", m.Namespace, name)
	if !found || len(ports) == 0 || m.Defaulted.HasUnknown() || service.spec().HasUnknown() || !x.together(m, service) {
		return
	}
	own := service.spec().Get("ports").Elements()
	isUsed := func(port *tree.Node) bool {
		return slices.ContainsFunc(own, func(p *tree.Node) bool { return p.Get("name").Str() == port.Get("name").Str() })
	}
	if len(own) > 0 && !isHeadless(service) && !slices.ContainsFunc(ports, isUsed) {
		x.log.Warn(code.Port, ports[0].Pos, "no port of %s has the name of a port of %s, so it gets no traffic", m, service).
			Note(service.spec().At("ports"), "the Service's ports are here").Hint("give each port the same name in both")
	}
}

// checkPolicyPorts warns of a NetworkPolicy that opens the port of a Service. It is the pods' port that the traffic arrives on.
func (x *index) checkPolicyPorts(policy member) {
	opened := map[string]*tree.Node{}
	for _, rule := range policy.spec().Get("ingress").Elements() {
		for _, port := range rule.Get("ports").Elements() {
			if port.Get("endPort") != nil || !port.Get("port").Is(tree.Int) {
				return
			}
			opened[port.Get("port").Canonical()] = port.Get("port")
		}
	}
	if len(opened) == 0 {
		return
	}
	selected, _ := x.labelled().matching(policy.Namespace, policy.spec().Get("podSelector"))
	var first *workload
	for w := range selected {
		if first != nil {
			return // Another workload may listen on the port.
		}
		first = &w
	}
	if first == nil {
		return
	}
	service, found := x.find("Service", first.Namespace, first.Name)
	if !found || !x.together(policy, service) || service.spec().HasUnknown() {
		return
	}
	for _, port := range service.spec().Get("ports").Elements() {
		written := opened[port.Get("port").Canonical()]
		target := port.Get("targetPort")
		listens := func(n *tree.Node) bool { return n.Get("containerPort").Canonical() == port.Get("port").Canonical() }
		if written != nil && target.Is(tree.Int) && opened[target.Canonical()] == nil && !first.podSpec().Any(listens) {
			x.log.Warn(code.Port, written.Pos, "%s opens the port %s of %s, and the traffic reaches its pods on %s", policy, written.Canonical(), service, target.Canonical()).
				Note(target.Pos, "the Service forwards it here").Hint("open %s", target.Canonical())
		}
	}
}
