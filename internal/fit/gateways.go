package fit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

const gatewayAPI = "gateway.networking.k8s.io"

// gateways checks the objects of Gateway API against each other, and against Services and Secrets.
type gateways struct {
	*index
	// grants holds the ReferenceGrants by namespace.
	grants map[string][]member
}

func (x *index) checkGateways() {
	g := gateways{x, map[string][]member{}}
	for _, grant := range x.eachOf(gatewayAPI, "ReferenceGrant") {
		g.grants[grant.Namespace] = append(g.grants[grant.Namespace], grant)
	}
	for _, gateway := range x.eachOf(gatewayAPI, "Gateway") {
		for _, listener := range gateway.spec().Get("listeners").Elements() {
			for _, ref := range listener.Get("tls", "certificateRefs").Elements() {
				if secret, found := g.follow(gateway, ref, "Secret"); found {
					x.checkTLSSecret(gateway, ref.At("name"), secret)
				}
			}
		}
	}
	for _, kind := range []string{"HTTPRoute", "GRPCRoute", "TLSRoute", "TCPRoute", "UDPRoute"} {
		for _, route := range x.eachOf(gatewayAPI, kind) {
			for _, ref := range route.spec().Get("parentRefs").Elements() {
				g.checkParent(route, ref)
			}
			for _, rule := range route.spec().Get("rules").Elements() {
				for _, ref := range rule.Get("backendRefs").Elements() {
					g.checkBackend(route, ref)
				}
			}
		}
	}
}

// follow returns the Service or Secret of a reference. It warns if that is absent, or is in another namespace that grants nothing.
func (g gateways) follow(from member, ref *tree.Node, kind string) (member, bool) {
	if ref.HasUnknown() || cmp.Or(ref.Get("kind").Str(), kind) != kind || cmp.Or(ref.Get("group").Str(), "core") != "core" {
		return member{}, false
	}
	key := objectKey{kind, cmp.Or(ref.Get("namespace").Str(), from.Namespace), ref.Get("name").Str()}
	g.warnIfAbsent(from, kind, key.namespace, ref.Get("name"))
	target, found := g.find(key.kind, key.namespace, key.name)
	isInSight := !g.mayLack || g.alone && found && g.together(from, target)
	// A mesh's routes attach to a Service, and need no grant.
	inMesh := slices.ContainsFunc(from.spec().Get("parentRefs").Elements(), func(parent *tree.Node) bool { return parent.Get("kind").Str() == "Service" })
	if key.namespace != from.Namespace && g.placed(from) && isInSight && !inMesh && !g.providesKind("ReferenceGrant") && !g.isGranted(from, key) {
		g.log.Warn(code.Route, ref.At("namespace"), "%s refers to %s %s in the namespace %s, where no ReferenceGrant allows that", from, kind, key.name, key.namespace).
			Hint("add a ReferenceGrant there, from the %ss of the namespace %s to %ss", from.Kind, from.Namespace, kind)
	}
	return target, found
}

func (g gateways) isGranted(from member, to objectKey) bool {
	return slices.ContainsFunc(g.grants[to.namespace], func(grant member) bool {
		isFrom := func(n *tree.Node) bool {
			return n.Get("kind").Str() == from.Kind && n.Get("namespace").Str() == from.Namespace
		}
		isTo := func(n *tree.Node) bool {
			return n.Get("kind").Str() == to.kind && cmp.Or(n.Get("name").Str(), to.name) == to.name
		}
		spec := grant.spec()
		return spec.HasUnknown() || slices.ContainsFunc(spec.Get("from").Elements(), isFrom) && slices.ContainsFunc(spec.Get("to").Elements(), isTo)
	})
}

func (g gateways) checkBackend(route member, ref *tree.Node) {
	service, found := g.follow(route, ref, "Service")
	weight, weighted := ref.Get("weight").Int()
	if port := ref.Get("port"); found && port.IsScalar() && service.lacksPort(port.Canonical()) {
		g.reportNoServicePort(errorUnless(!g.together(route, service) || weighted && weight == 0), route, service, port)
	}
}

// lacksPort reports whether a Service surely has no port of a number.
func (m member) lacksPort(number string) bool {
	has := func(port *tree.Node) bool { return port.Get("port").Canonical() == number }
	return !m.spec().HasUnknown() && m.spec().Get("type").Str() != "ExternalName" && !slices.ContainsFunc(m.spec().Get("ports").Elements(), has)
}

func (g gateways) checkParent(route member, ref *tree.Node) {
	if ref.HasUnknown() || cmp.Or(ref.Get("kind").Str(), "Gateway") != "Gateway" || ref.Get("group") != nil && ref.Get("group").Str() != gatewayAPI {
		return
	}
	key := objectKey{"Gateway", cmp.Or(ref.Get("namespace").Str(), route.Namespace), ref.Get("name").Str()}
	g.warnIfAbsent(route, key.kind, key.namespace, ref.Get("name"))
	gateway, found := g.findOf(gatewayAPI, key)
	if !found || gateway.spec().HasUnknown() || route.spec().Get("hostnames").HasUnknown() {
		return
	}
	severity := errorUnless(!g.together(route, gateway))
	var names []string
	var first *objection
	for _, listener := range gateway.spec().Get("listeners").Elements() {
		names = append(names, listener.Get("name").Str()+" ("+listener.Get("port").Canonical()+")")
		if !isNamedBy(listener, ref) {
			continue
		}
		o := g.objectionOf(listener, gateway, route)
		if o == nil {
			return
		}
		// The objection that comes last in the order of the checks is the closest miss.
		if first == nil || o.rank > first.rank {
			first = o
		}
	}
	if first != nil {
		g.log.Add(severity, code.Route, cmp.Or(first.routeAt, ref.Pos), "%s cannot attach to %s: %s", route, gateway, first.text).Note(first.at, "the listener is here").Hint("%s", first.hint)
		return
	}
	if wanted := cmp.Or(ref.Get("sectionName"), ref.Get("port")); wanted != nil {
		var sections []string
		for _, listener := range gateway.spec().Get("listeners").Elements() {
			sections = append(sections, listener.Get("name").Str())
		}
		g.log.Add(severity, code.Route, wanted.Pos, "%s attaches to the listener %s of %s, which has no such listener", route, describeSection(ref), gateway).
			Note(gateway.spec().At("listeners"), "it has %s", display.Some(names, 10)).Hint("%s", suggest.Hint(wanted.Str(), sections))
	}
}

func describeSection(ref *tree.Node) string {
	name := ref.Get("sectionName").Str()
	if port := ref.Get("port"); port != nil {
		return strings.TrimSpace(name + " on port " + port.Canonical())
	}
	return name
}

func isNamedBy(listener, ref *tree.Node) bool {
	name := ref.Get("sectionName")
	port := ref.Get("port")
	return (!name.IsSet() || name.Str() == listener.Get("name").Str()) && (!port.IsSet() || port.Canonical() == listener.Get("port").Canonical())
}

// objection is why a listener does not take a route. routeAt may be zero.
type objection struct {
	rank        int
	text, hint  string
	at, routeAt tree.Pos
}

func (g gateways) objectionOf(listener *tree.Node, gateway, route member) *objection {
	name := listener.Get("name").Str()
	if kinds := routeKinds(listener); kinds != nil && !slices.Contains(kinds, route.Kind) {
		return &objection{rank: 1, text: fmt.Sprintf("its listener %s takes only %s", name, display.And(kinds)), hint: "attach it to a listener of its protocol", at: listener.At("protocol")}
	}
	if !g.takesNamespace(listener.Get("allowedRoutes", "namespaces"), gateway, route) {
		text := fmt.Sprintf("its listener %s takes no routes from the namespace %s", name, route.Namespace)
		return &objection{rank: 2, text: text, hint: "widen the listener's allowedRoutes.namespaces, which by default is only the gateway's own", at: listener.At("allowedRoutes")}
	}
	host := listener.Get("hostname").Str()
	hosts := route.spec().Get("hostnames")
	overlaps := func(n *tree.Node) bool { return coversHost(host, n.Str()) || coversHost(n.Str(), host) }
	if host != "" && len(hosts.Elements()) > 0 && !slices.ContainsFunc(hosts.Elements(), overlaps) {
		text := fmt.Sprintf("its listener %s is for %s, which is none of the route's hostnames", name, host)
		return &objection{rank: 3, text: text, hint: "give the route a hostname that the listener serves", at: listener.At("hostname"), routeAt: hosts.Pos}
	}
	return nil
}

// coversHost reports whether a hostname, which may begin with *., stands for another.
func coversHost(pattern, host string) bool {
	suffix, isWildcard := strings.CutPrefix(pattern, "*")
	return pattern == host || isWildcard && strings.HasSuffix(host, suffix)
}

// routeKinds returns the kinds of route that a listener takes, or nil if its controller decides that.
func routeKinds(listener *tree.Node) []string {
	var kinds []string
	for _, kind := range listener.Get("allowedRoutes", "kinds").Elements() {
		kinds = append(kinds, kind.Get("kind").Str())
	}
	if kinds != nil {
		return kinds
	}
	switch listener.Get("protocol").Str() {
	case "HTTP", "HTTPS":
		return []string{"HTTPRoute", "GRPCRoute"}
	case "TLS":
		return []string{"TLSRoute", "TCPRoute"}
	case "TCP":
		return []string{"TCPRoute"}
	case "UDP":
		return []string{"UDPRoute"}
	}
	return nil
}

// takesNamespace reports whether a listener's allowedRoutes.namespaces, which may be nil, may take a route.
func (g gateways) takesNamespace(allowed *tree.Node, gateway, route member) bool {
	if !g.placed(route) || !g.placed(gateway) {
		return true
	}
	switch cmp.Or(allowed.Get("from").Str(), "Same") {
	case "Same":
		return route.Namespace == gateway.Namespace
	case "Selector":
		selector, ok := parseSelector(allowed.Get("selector"))
		namespace, declared := g.find("Namespace", "", route.Namespace)
		if !ok || !declared || namespace.Defaulted.HasUnknown() {
			return true
		}
		return selector.Matches(labelTree{namespace.Defaulted.Get("metadata", "labels")})
	}
	return true
}
