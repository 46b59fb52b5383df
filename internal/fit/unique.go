package fit

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// ledger records who has taken what only one object of a cluster can have.
type ledger struct {
	*index
	holders map[string]holding
}

type holding struct {
	by member
	at tree.Pos
}

// take gives an object something, and reports if another has it. effect says what follows from that.
// It returns a finding that is not logged if there is nothing to report.
func (l ledger) take(m member, what string, at tree.Pos, isRefused bool, effect string) *report.Finding {
	id := m.Kind + " " + what
	// Plain files may be for different clusters.
	if l.loose {
		id += "\x00" + m.Node.Pos.File
	}
	first, taken := l.holders[id]
	if !taken {
		l.holders[id] = holding{m, at}
	}
	if !taken || first.by.key() == m.key() {
		return new(report.Finding)
	}
	isPassing := m.Hook().IsSet() || first.by.Hook().IsSet()
	return l.log.Add(errorUnless(!isRefused || isPassing), code.Taken, at, "%s and %s both have %s, %s", first.by, m, what, effect).
		Note(first.at, "%s has it here", first.by)
}

// checkUnique reports two objects that claim the same port, address, name or role.
func (x *index) checkUnique() {
	l := ledger{x, map[string]holding{}}
	for _, service := range x.each("Service") {
		l.takeNodePorts(service)
		l.takeAddresses(service)
	}
	for _, class := range x.each("PriorityClass") {
		if isDefault := class.Defaulted.Get("globalDefault"); isDefault.True() {
			l.take(class, "globalDefault", isDefault.Pos, true, "and the API server refuses a second default").Hint("keep it on one")
		}
	}
	for kind, key := range map[string]string{"StorageClass": "storageclass", "IngressClass": "ingressclass"} {
		for _, class := range x.each(kind) {
			if isDefault := class.annotations().Get(key + ".kubernetes.io/is-default-class"); isDefault.Str() == "true" {
				l.take(class, "the mark of the default class", isDefault.Pos, false, "so whichever is made last wins").Hint("keep it on one")
			}
		}
	}
	for _, crd := range x.each("CustomResourceDefinition") {
		l.takeNames(crd)
	}
	for _, ingress := range x.each("Ingress") {
		l.takePaths(ingress)
	}
}

func (l ledger) takeNodePorts(service member) {
	ports := []*tree.Node{service.spec().Get("healthCheckNodePort")}
	for _, port := range service.spec().Get("ports").Elements() {
		ports = append(ports, port.Get("nodePort"))
	}
	allowed := l.Platform.NodePorts
	for _, port := range ports {
		number, _ := port.Int()
		if number == 0 {
			continue
		}
		l.take(service, fmt.Sprint("the node port ", number), port.Pos, true, "and the API server refuses the second").Hint("give one another port, or leave it out, and the cluster picks one")
		if allowed.Last > 0 && (number < allowed.First || number > allowed.Last) {
			l.log.Error(code.Port, port.Pos, "%s has the node port %d, and %s takes only %d to %d", service, number, report.ThisCluster, allowed.First, allowed.Last).
				Hint("leave it out, and the cluster picks one")
		}
	}
}

func (l ledger) takeAddresses(service member) {
	written := service.Node.Get("spec")
	for _, n := range append([]*tree.Node{written.Get("clusterIP")}, written.Get("clusterIPs").Elements()...) {
		address, err := netip.ParseAddr(n.Str())
		if err != nil {
			continue
		}
		l.take(service, "the cluster IP "+address.String(), n.Pos, true, "and the API server refuses the second").Hint("leave it out, and the cluster picks one")
		l.checkInRange(service, address, n.Pos)
	}
	// Services may share a load balancer's address, but not a port of it.
	address := service.spec().Get("loadBalancerIP")
	if address.Str() == "" || service.spec().Get("type").Str() != "LoadBalancer" {
		return
	}
	if ports := service.spec().Get("ports").Elements(); len(ports) > 0 && !ports[0].HasUnknown() {
		what := fmt.Sprintf("the %s port %s of the address %s", ports[0].Get("protocol").Str(), ports[0].Get("port").Canonical(), address.Text)
		l.take(service, what, address.Pos, false, "so one gets no load balancer").Hint("give one another address or port")
	}
}

func (l ledger) checkInRange(service member, address netip.Addr, at tree.Pos) {
	ranges := l.Platform.ServiceRanges
	mayHold := func(text string) bool {
		prefix, err := netip.ParsePrefix(text)
		return err != nil || prefix.Contains(address) || prefix.Addr().Is4() != address.Is4()
	}
	if len(ranges) > 0 && !slices.ContainsFunc(ranges, mayHold) && len(l.byKind["ServiceCIDR"]) == 0 && !l.providesKind("ServiceCIDR") {
		l.log.Error(code.Taken, at, "%s has the cluster IP %s, which is outside %s, the Service range of %s", service, address, display.And(ranges), report.ThisCluster).
			Hint("leave it out, and the cluster picks one")
	}
}

// takeNames covers the names of a CRD, which must differ from those of the others in its group.
func (l ledger) takeNames(crd member) {
	names := crd.spec().Get("names")
	group := crd.spec().Get("group").Str()
	const effect = "so the API server does not serve the second"
	if kind := names.Get("kind"); kind.Is(tree.String) {
		l.take(crd, "the kind "+kind.Text+" in "+group, kind.Pos, true, effect)
	}
	for _, name := range append([]*tree.Node{names.Get("plural"), names.Get("singular")}, names.Get("shortNames").Elements()...) {
		if name.Is(tree.String) && !name.Defaulted {
			l.take(crd, "the name "+name.Text+" in "+group, name.Pos, true, effect)
		}
	}
}

// takePaths covers the hosts and paths of an Ingress. Annotations by which a controller merges or tells apart two are left alone.
func (l ledger) takePaths(ingress member) {
	tellsApart := func(key string) bool {
		return strings.Contains(key, "canary") || strings.Contains(key, "conditions") || strings.Contains(key, "mergeable") ||
			strings.Contains(key, "entrypoints") || strings.HasPrefix(key, "alb.")
	}
	class := cmp.Or(ingress.spec().Get("ingressClassName"), ingress.annotations().Get("kubernetes.io/ingress.class"))
	if ingress.Defaulted.HasUnknown() || slices.ContainsFunc(ingress.annotations().Keys(), tellsApart) || class.Str() == "alb" {
		return
	}
	for _, rule := range ingress.spec().Get("rules").Elements() {
		for _, path := range rule.Get("http", "paths").Elements() {
			if host := rule.Get("host").Str(); host != "" {
				what := fmt.Sprintf("the %s path %s%s in the class %q", path.Get("pathType").Str(), host, path.Get("path").Str(), class.Str())
				l.take(ingress, what, path.At("path"), false, "so the controller refuses or ignores one").Hint("keep the path in one Ingress")
			}
		}
	}
}
