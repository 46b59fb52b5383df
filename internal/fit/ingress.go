package fit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/syntax/tree"
)

const provideIngressClass = "if its controller is installed by other means, list it under provides.ingressClasses"

// ingressClasses are those of a cluster.
type ingressClasses struct {
	names []string
	// mayHaveDefault says that one of them is the default, or may be.
	mayHaveDefault bool
}

func (x *index) ingressClasses() ingressClasses {
	c := ingressClasses{names: slices.Concat(x.Provides.IngressClasses, x.Platform.IngressClasses)}
	// The files do not say whether a class from elsewhere is the default.
	c.mayHaveDefault = len(c.names) > 0
	for _, m := range x.all {
		if !m.is("IngressClass") {
			continue
		}
		c.names = append(c.names, m.Name)
		if m.annotations().HasUnknown() || m.annotations().Get("ingressclass.kubernetes.io/is-default-class").Str() == "true" {
			c.mayHaveDefault = true
		}
	}
	slices.Sort(c.names)
	c.names = slices.Compact(c.names)
	return c
}

func (x *index) checkIngressClasses() {
	classes := x.ingressClasses()
	for _, m := range x.all {
		switch {
		case !m.is("Ingress") || m.Incomplete:
		case x.Platform.Cloud == "":
			x.checkClassSpelling(m, code.IngressClass, "IngressClass", m.spec().Get("ingressClassName"))
		default:
			x.checkIngressClass(m, classes)
		}
	}
}

func (x *index) checkIngressClass(m member, classes ingressClasses) {
	name := m.spec().Get("ingressClassName")
	severity := diag.Error
	if !name.IsSet() {
		// The older annotation needs a controller, but no IngressClass.
		name = m.annotations().Get("kubernetes.io/ingress.class")
		severity = diag.Warning
	}
	if slices.Contains(classes.names, name.Str()) {
		x.checkOrder(m, "the ingress class "+name.Str(), name.At(), x.clusterWide("IngressClass", name.Str()))
		return
	}
	if name.Is(tree.Unknown) || x.provided("IngressClass", "", name.Str()) {
		return
	}
	switch {
	case name.IsSet():
		x.reportMissingClass(m, severity, code.IngressClass, name.Pos, "%s asks for the ingress class %s, which is missing from %s", m, name.Text, report.ThisCluster).
			Note(x.Pos, "%s", listClasses(classes.names)).
			Hint("%s", hintOr(name.Text, classes.names, provideIngressClass))
	case !classes.mayHaveDefault && !m.Defaulted.HasUnknown():
		x.log.Warn(code.IngressClass, m.Defaulted.At("spec"), "%s names no ingress class, and there is no default class in %s", m, report.ThisCluster).
			Note(x.Pos, "%s", listClasses(classes.names)).
			Hint("set ingressClassName; %s", provideIngressClass)
	}
}

func (r *references) checkBackends(ingress member) {
	r.checkBackend(ingress, ingress.spec().Get("defaultBackend", "service"))
	for _, rule := range ingress.spec().Get("rules").Elements() {
		for _, path := range rule.Get("http", "paths").Elements() {
			r.checkBackend(ingress, path.Get("backend", "service"))
		}
	}
}

func (r *references) checkBackend(ingress member, backend *tree.Node) {
	// AWS's load balancer controller takes this port to mean an action, which has no Service.
	if backend.Get("port", "name").Str() == "use-annotation" {
		return
	}
	service, ok := r.require(ingress, "Service", backend.Get("name"))
	if !ok || service.spec().HasUnknown() || service.spec().Get("type").Str() == "ExternalName" {
		return
	}
	wanted := backend.Get("port", "name")
	key := "name"
	if wanted.Str() == "" {
		wanted = backend.Get("port", "number")
		key = "port"
	}
	if !wanted.IsScalar() {
		return
	}
	for _, port := range service.spec().Get("ports").Elements() {
		if port.Get(key).Canonical() == wanted.Canonical() {
			r.routed[servicePort{service.Object, port}] = true
			return
		}
	}
	isTarget := func(port *tree.Node) bool { return port.Get("targetPort").Canonical() == wanted.Canonical() }
	if slices.ContainsFunc(service.spec().Get("ports").Elements(), isTarget) && r.mayBeForNginx(ingress) {
		r.reportNoServicePort(diag.Warning, ingress, service, wanted).Note(ingress.namePos(), "ingress-nginx also takes a targetPort, but other controllers do not")
		return
	}
	r.reportNoServicePort(diag.Error, ingress, service, wanted)
}

// mayBeForNginx reports whether an Ingress's class or annotations suggest ingress-nginx.
func (r *references) mayBeForNginx(ingress member) bool {
	class := cmp.Or(ingress.spec().Get("ingressClassName").Str(), ingress.annotations().Get("kubernetes.io/ingress.class").Str())
	words := append(ingress.annotations().Keys(), class)
	for _, m := range r.byKind["IngressClass"] {
		if m.Name == class || class == "" {
			words = append(words, m.spec().Get("controller").Str())
		}
	}
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, "nginx") })
}

func (x *index) reportNoServicePort(severity diag.Severity, from, service member, wanted *tree.Node) *report.Finding {
	finding := x.log.Add(severity, code.Port, wanted.Pos, "%s sends traffic to port %s of %s, which has no such port", from, wanted.Canonical(), service)
	var ports []string
	for _, port := range service.spec().Get("ports").Elements() {
		number := port.Get("port").Canonical()
		if name := port.Get("name").Str(); name != "" {
			ports = append(ports, number+" ("+name+")")
		} else {
			ports = append(ports, number)
		}
		if port.Get("targetPort").Canonical() == wanted.Canonical() {
			finding.Hint("that is the pods' port; %s names the Service's, %s", withArticle(from.Kind), number)
		}
	}
	return finding.Note(service.spec().At("ports"), "it has %s", cmp.Or(display.And(ports), "no ports"))
}

func withArticle(kind string) string {
	if kind == "Ingress" || kind == "HTTPRoute" || kind == "APIService" {
		return "an " + kind
	}
	return "a " + kind
}
