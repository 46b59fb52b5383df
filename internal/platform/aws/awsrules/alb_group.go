package awsrules

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/report/code"
)

// group is the Ingresses that share a load balancer, and so must agree about it.
type group struct {
	name string
	// together says that the members are surely deployed to one cluster. Otherwise two files may be for two.
	together bool
	// first holds the first choice of each setting.
	first map[string]choice
}

// choice is the value that one member gives to a setting, in the annotation key.
type choice struct {
	member ingress
	key    string
	value  string
}

func checkGroup(name string, members []ingress, together bool) {
	g := group{name: name, together: together, first: map[string]choice{}}
	exclusive := []string{"scheme", "ip-address-type", "ssl-redirect", "load-balancer-name"}
	if !slices.ContainsFunc(members, ingress.namesWebACL) {
		exclusive = append(exclusive, "wafv2-acl-arn")
	}
	for _, in := range members {
		for _, key := range exclusive {
			if value, known := in.text(key); known {
				g.agree(key, choice{in, key, value})
			}
		}
		g.agree("subnets", choice{in, "subnets", asSet(in.list("subnets"))})
		// The controller compares these in order.
		g.agree("security-groups", choice{in, "security-groups", strings.Join(in.list("security-groups"), ",")})
		g.agreeOnPairs(in, "load-balancer-attributes", "loadBalancerAttributes")
		g.agreeOnPairs(in, "tags", "tags")
		g.agreeOnListeners(in)
	}
}

// agree reports a choice that differs from the first. An empty value is no choice.
func (g group) agree(setting string, c choice) {
	if c.value == "" {
		return
	}
	first, chosen := g.first[setting]
	if !chosen {
		g.first[setting] = c
		return
	}
	if first.value == c.value {
		return
	}
	severity := c.member.severity
	if first.member.severity == diag.Warning || !g.together && !sameFile(first.member.Object, c.member.Object) {
		severity = diag.Warning
	}
	c.member.log.Add(severity, code.ALBGroup, c.member.pos(c.key), "Ingresses of the group %s disagree on %s: %s here, and %s in %s",
		g.name, setting, c.value, first.value, first.member.Name).
		Note(first.member.pos(first.key), "Ingress %s sets it here", first.member.Name)
}

// agreeOnPairs covers an annotation that is merged key by key. A key that the class's field has is settled there.
func (g group) agreeOnPairs(in ingress, key, field string) {
	if in.params.Get(field).HasUnknown() {
		return
	}
	pairs := in.pairMap(key)
	for _, entry := range in.params.Get(field).Elements() {
		delete(pairs, entry.Get("key").Str())
	}
	for _, name := range slices.Sorted(maps.Keys(pairs)) {
		g.agree(key+" "+name, choice{in, key, pairs[name]})
	}
}

// agreeOnListeners covers the settings that the controller merges port by port.
func (g group) agreeOnListeners(in ingress) {
	for _, port := range slices.Sorted(maps.Keys(in.ports)) {
		ofPort := " of port " + strconv.FormatInt(port, 10)
		g.agree("the protocol"+ofPort, choice{in, "listen-ports", string(in.ports[port])})
		if in.Node.Get("spec", "defaultBackend").IsSet() && in.Name != "" {
			g.agree("the default backend"+ofPort, choice{in, "group.name", "that of " + in.Namespace + "/" + in.Name})
		}
		g.agree("inbound-cidrs"+ofPort, choice{in, "inbound-cidrs", asSet(in.list("inbound-cidrs"))})
		if policy, known := in.text("ssl-policy"); known && in.ports[port] == https {
			g.agree("ssl-policy"+ofPort, choice{in, "ssl-policy", policy})
		}
	}
}

// asSet spells a list in which order and repeats do not count.
func asSet(items []string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(items))), ",")
}
