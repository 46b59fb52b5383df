package awsrules

import (
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// NLBPrefix begins the annotations of a Service's load balancer.
const NLBPrefix = "service.beta.kubernetes.io/aws-load-balancer-"

// nlb is a Service that the load balancer controller gives a Network Load Balancer.
type nlb struct {
	settings
	name string
	spec *tree.Node
}

func checkNLB(o *kube.Object, log *report.Log) {
	n := nlb{annotationsOf(o, NLBPrefix, code.NLB, log), o.Name, o.Defaulted.Get("spec")}
	class := n.spec.Get("loadBalancerClass")
	kind := n.get("type").Str()
	target := n.get("nlb-target-type").Str()
	switch {
	case o.Incomplete:
	case class.Str() == "service.k8s.aws/nlb", class == nil && (kind == "nlb-ip" || kind == "external" && (target == "ip" || target == "instance")):
		n.check()
	case class.Str() == "eks.amazonaws.com/nlb":
		n.severity = diag.Warning // Auto Mode has no public source.
		n.check()
	case class == nil && n.spec.Get("type").Str() == "LoadBalancer":
		// The controller's webhook may claim it, or the older controller may, which has rules of its own.
		n.severity = diag.Warning
		n.checkKeys()
		n.oneOf("scheme", "internal", "internet-facing")
		n.oneOf("nlb-target-type", "instance", "ip")
	}
}

func (n nlb) check() {
	n.checkKeys()
	n.oneOf("scheme", "internal", "internet-facing")
	n.oneOf("ip-address-type", "ipv4", "dualstack")
	n.oneOf("proxy-protocol", "*")
	n.oneOf("inbound-sg-rules-on-private-link-traffic", "on", "off")
	n.asWarnings().oneOf("nlb-target-type", "instance", "ip") // Anything but ip is taken as instance.
	n.checkName("name")
	n.checkBools("access-log-enabled", "cross-zone-load-balancing-enabled", "multi-cluster-target-group")
	if !n.has("scheme") {
		n.checkBools("internal")
	}
	for _, key := range []string{"attributes", "target-group-attributes", "additional-resource-tags"} {
		n.checkPairs(key)
	}
	n.checkAddresses()
	n.checkTLS()
	n.checkHealth()
	n.checkTargets()
}

// checkKeys warns of typos. Several controllers read this prefix, so a key that is like none is left alone.
func (n nlb) checkKeys() {
	known := strings.Fields(`type nlb-target-type name scheme internal proxy-protocol proxy-protocol-per-target-group ip-address-type access-log-enabled
		access-log-s3-bucket-name access-log-s3-bucket-prefix access-log-emit-interval cross-zone-load-balancing-enabled ssl-cert ssl-ports
		ssl-negotiation-policy backend-protocol additional-resource-tags healthcheck-healthy-threshold healthcheck-unhealthy-threshold
		healthcheck-timeout healthcheck-interval healthcheck-protocol healthcheck-port healthcheck-path healthcheck-success-codes
		target-group-attributes subnets eip-allocations private-ipv4-addresses ipv6-addresses alpn-policy target-node-labels attributes
		security-groups extra-security-groups manage-backend-security-group-rules`)
	for _, key := range n.unknownKeys(known) {
		if key.meant != "" {
			n.log.Warn(code.AWSUnknownKey, key.Pos, "no AWS controller is known to read the annotation %s", key.Key).Hint("%s", didYouMean(NLBPrefix+key.meant))
		}
	}
}

// scheme returns the one that the annotations choose, and the key that does. Both are empty where a default decides.
func (n nlb) scheme() (scheme, key string) {
	if n.has("scheme") {
		return n.get("scheme").Str(), "scheme"
	}
	internal, err := strconv.ParseBool(n.get("internal").Str())
	switch {
	case err != nil:
		return "", ""
	case internal:
		return "internal", "internal"
	}
	return "internet-facing", "internal"
}

func (n nlb) checkAddresses() {
	scheme, schemeKey := n.scheme()
	switch {
	case n.has("eip-allocations") && scheme == "internal":
		n.fail("eip-allocations", "elastic IPs need the scheme internet-facing, and the load balancer of %s is internal", n.name).Note(n.pos(schemeKey), "that is set here")
	case n.has("eip-allocations") && schemeKey == "" && !n.has("internal"):
		n.warn("eip-allocations", "elastic IPs need the scheme internet-facing, and the controller's default is internal").Hint("set %sscheme: internet-facing", NLBPrefix)
	case n.has("private-ipv4-addresses") && scheme == "internet-facing":
		n.fail("private-ipv4-addresses", "private addresses need the scheme internal, and the load balancer of %s is internet-facing", n.name).Note(n.pos(schemeKey), "that is set here")
	}
	if addressType := n.get("ip-address-type"); n.has("ipv6-addresses") && addressType.Str() != "dualstack" && !addressType.Is(tree.Unknown) {
		n.fail("ipv6-addresses", "IPv6 addresses need the ip-address-type dualstack")
	}
	subnets := len(n.list("subnets"))
	for _, key := range []string{"eip-allocations", "private-ipv4-addresses", "ipv6-addresses"} {
		if count := len(n.list(key)); count > 0 && subnets > 0 && count != subnets {
			n.fail(key, "%s needs one item for each subnet, and has %d for %s", key, count, display.Count(subnets, "subnet")).Note(n.pos("subnets"), "the subnets are here")
		}
	}
	for _, text := range n.list("private-ipv4-addresses") {
		if address, err := netip.ParseAddr(text); err != nil || !address.Is4() {
			n.fail("private-ipv4-addresses", "%q is not an IPv4 address", text)
		}
	}
	for _, text := range n.list("ipv6-addresses") {
		if net.ParseIP(text) == nil || !strings.Contains(text, ":") {
			n.fail("ipv6-addresses", "%q is not an IPv6 address", text)
		}
	}
}

func (n nlb) checkTLS() {
	for _, text := range n.list("ssl-cert") {
		if !isCertificate(text) {
			n.fail("ssl-cert", "%q is not the ARN of a certificate", text).Hint("write arn:aws:acm:REGION:123456789012:certificate/ID")
		}
	}
	if len(n.list("ssl-cert")) > 0 {
		n.oneOf("alpn-policy", "HTTP1Only", "HTTP2Only", "HTTP2Optional", "HTTP2Preferred", "None")
	}
	for _, text := range n.list("ssl-ports") {
		if !n.spec.Get("ports").HasUnknown() && portOf(n.spec, text) == nil {
			finding := n.fail("ssl-ports", "ssl-ports lists %s, which is neither the name nor the number of a port of %s", text, n.name)
			if text == "*" {
				finding.Hint("remove the annotation: without it, every port gets TLS")
			}
		}
	}
}

// portOf returns the port of a Service's spec that has a name or a number, or nil.
func portOf(spec *tree.Node, text string) *tree.Node {
	ports := spec.Get("ports").Elements()
	i := slices.IndexFunc(ports, func(port *tree.Node) bool {
		return port.Get("name").Str() == text || port.Get("port").Canonical() == text
	})
	if i < 0 {
		return nil
	}
	return ports[i]
}

func (n nlb) checkHealth() {
	if protocol, known := n.text("healthcheck-protocol"); known && !slices.Contains([]string{"TCP", "HTTP", "HTTPS"}, strings.ToUpper(protocol)) {
		n.oneOf("healthcheck-protocol", "TCP", "HTTP", "HTTPS")
	}
	n.integer("healthcheck-healthy-threshold", 2, 10)
	n.integer("healthcheck-unhealthy-threshold", 2, 10)
	n.integer("healthcheck-interval", 5, 300)
	n.integer("healthcheck-timeout", 2, 120)
	n.checkHealthPort(n.name, n.spec, n.targetsPods())
}

// checkHealthPort checks a healthcheck-port that is a name against the spec of its Service.
func (s settings) checkHealthPort(service string, spec *tree.Node, targetsPods bool) {
	name, known := s.text("healthcheck-port")
	if !known || name == "traffic-port" || only(name, digits) || spec.Get("ports").HasUnknown() {
		return
	}
	port := portOf(spec, name)
	switch {
	case port == nil:
		s.fail("healthcheck-port", "healthcheck-port is %s, and Service %s has no port of that name", name, service).Note(spec.At("ports"), "its ports are here")
	case targetsPods && port.Get("targetPort").Is(tree.String):
		s.fail("healthcheck-port", "with the target type ip, healthcheck-port cannot name a port whose targetPort is a name").
			Note(port.At("targetPort"), "that is set here").Hint("give the pods' port as a number")
	}
}

func (n nlb) targetsPods() bool {
	return n.get("type").Str() == "nlb-ip" || n.get("nlb-target-type").Str() == "ip"
}

// checkTargets checks that instance targets have node ports. Where no type is named, the controller's flag may make it ip.
func (n nlb) checkTargets() {
	target := n.get("nlb-target-type")
	if n.targetsPods() || target.Is(tree.Unknown) || target == nil && n.severity == diag.Warning {
		return
	}
	s := n.settings
	if target == nil {
		s = s.asWarnings()
	}
	allocates := n.spec.Get("allocateLoadBalancerNodePorts")
	lacksPort := func(port *tree.Node) bool { return port.Get("nodePort") == nil }
	switch {
	case n.spec.Get("type").Str() == "ClusterIP":
		s.fail("nlb-target-type", "the target type instance needs node ports, and %s is a ClusterIP Service", n.name).Hint("use the target type ip")
	case allocates.Is(tree.Bool) && !allocates.True() && slices.ContainsFunc(n.spec.Get("ports").Elements(), lacksPort):
		s.log.Add(s.severity, code.NLB, allocates.Pos, "the target type instance needs node ports, and %s allocates none", n.name).
			Hint("remove allocateLoadBalancerNodePorts, or use the target type ip")
	}
}
