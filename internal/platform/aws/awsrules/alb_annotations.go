package awsrules

import (
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// albKeys are the annotations that the controller reads, but for those that end in a name of the user's.
const albKeys = `scheme target-type ip-address-type listen-ports ssl-redirect certificate-arn ssl-policy group.name group.order
	load-balancer-name subnets backend-protocol backend-protocol-version healthcheck-protocol healthcheck-path healthcheck-port
	success-codes healthcheck-interval-seconds healthcheck-timeout-seconds healthy-threshold-count unhealthy-threshold-count
	security-groups manage-backend-security-group-rules security-group-prefix-lists inbound-cidrs load-balancer-attributes
	target-group-attributes target-node-labels tags wafv2-acl-arn wafv2-acl-name waf-acl-id web-acl-id shield-advanced-protection
	customer-owned-ipv4-pool ipam-ipv4-pool-id auth-type auth-idp-cognito auth-idp-oidc auth-on-unauthenticated-request auth-scope
	auth-session-cookie auth-session-timeout jwt-validation mutual-authentication multi-cluster-target-group
	minimum-load-balancer-capacity enable-frontend-nlb create-acm-cert acm-pca-arn dry-run-plan`

func (in ingress) checkKeys() {
	in.warnOfMisspeltPrefix()
	open := []string{"actions.", "conditions.", "transforms.", "listener-attributes.", "use-regex-path-match", "frontend-nlb-", "target-control-port"}
	for _, key := range in.unknownKeys(strings.Fields(albKeys), open...) {
		finding := in.log.Warn(code.AWSUnknownKey, key.Pos, "the load balancer controller is not known to read the annotation %s", key.Key)
		if key.meant != "" {
			finding.Hint("%s", didYouMean(ALBPrefix+key.meant))
		}
	}
	for _, key := range []string{"group.name", "waf-acl-id", "web-acl-id", "shield-advanced-protection"} {
		if in.autoMode && in.has(key) {
			in.warn(key, "EKS Auto Mode does not support the annotation %s", key).Hint("set it in the class's IngressClassParams, where it has a field")
		}
	}
}

func (in ingress) checkLoadBalancer() {
	in.oneOf("scheme", "internal", "internet-facing")
	in.oneOf("ip-address-type", "ipv4", "dualstack", "dualstack-without-public-ipv4")
	in.integer("group.order", -1000, 1000)
	if name, known := in.text("group.name"); known && !isGroupName(name) && !in.autoMode {
		in.fail("group.name", "the group's name %q takes up to 63 lower-case letters, digits, - and ., with a letter or digit at each end", name)
	}
	in.checkName("load-balancer-name")
	in.checkBools("shield-advanced-protection", "multi-cluster-target-group", "enable-frontend-nlb", "use-regex-path-match")
	if in.has("security-groups") {
		in.checkBools("manage-backend-security-group-rules")
	}
	acl, known := in.text("wafv2-acl-arn")
	if known && acl != "" && acl != "none" && !isWebACL(acl) && !in.namesWebACL() {
		in.fail("wafv2-acl-arn", "%q is not the ARN of a WAFv2 web ACL", acl)
	}
	for _, text := range in.list("inbound-cidrs") {
		if _, _, err := net.ParseCIDR(text); err != nil {
			in.fail("inbound-cidrs", "inbound-cidrs takes ranges such as 203.0.113.0/24, not %q", text)
		}
	}
	if len(in.list("subnets")) == 1 {
		in.warn("subnets", "a load balancer needs subnets in two zones, except on an Outpost or in a Local Zone")
	}
	in.checkPairs("tags")
	in.checkPairs("load-balancer-attributes")
}

// checkName checks the name of a load balancer.
func (s settings) checkName(key string) {
	switch name, known := s.text(key); {
	case !known || name == "":
	case len(name) > 32:
		s.fail(key, "%s has %d characters, and takes 32", key, len(name))
	case strings.HasPrefix(name, "internal-"):
		s.fail(key, "AWS refuses a load balancer's name that begins with internal-").Hint("put that word at the end")
	case !only(name, lower+upper+digits+"-") || strings.Trim(name, "-") != name:
		s.fail(key, "the load balancer's name %q takes letters, digits and -, with a letter or digit at each end", name)
	}
}

func (s settings) checkBools(keys ...string) {
	for _, key := range keys {
		if s.isBadBool(key) {
			s.fail(key, "%s takes true or false, not %q", key, s.get(key).Text)
		}
	}
}

func isGroupName(name string) bool {
	return len(name) <= 63 && only(name, lower+digits+"-.") && strings.Trim(name, "-.") == name
}

// namesWebACL reports whether a web ACL is given by name. The controller then reads no ARN of one.
func (in ingress) namesWebACL() bool {
	return in.has("wafv2-acl-name") && !in.isBlank("wafv2-acl-name") || in.classSets("wafv2AclName")
}

func checkTargetGroup(s settings) {
	s.oneOf("target-type", "instance", "ip")
	s.oneOf("backend-protocol", "HTTP", "HTTPS")
	s.oneOf("backend-protocol-version", "HTTP1", "HTTP2", "GRPC")
	s.checkPairs("target-group-attributes")
	checkHealthCheck(s)
}

func checkHealthCheck(s settings) {
	s.oneOf("healthcheck-protocol", "HTTP", "HTTPS")
	s.integer("healthy-threshold-count", 2, 10)
	s.integer("unhealthy-threshold-count", 2, 10)
	if path, known := s.text("healthcheck-path"); known && !strings.HasPrefix(path, "/") {
		s.fail("healthcheck-path", "the health check's path %q must begin with /", path)
	}
	if port, _ := s.text("healthcheck-port"); only(port, digits) {
		s.integer("healthcheck-port", 1, 65535)
	}
	checkSuccessCodes(s)
	const defaultInterval = 15
	const defaultTimeout = 5
	interval, intervalKnown := s.integer("healthcheck-interval-seconds", 5, 300)
	timeout, timeoutKnown := s.integer("healthcheck-timeout-seconds", 2, 120)
	switch {
	case intervalKnown && timeoutKnown && timeout >= interval:
		s.fail("healthcheck-timeout-seconds", "the health check's timeout of %d seconds must be below its interval of %d", timeout, interval)
	case intervalKnown && !s.has("healthcheck-timeout-seconds") && interval <= defaultTimeout:
		s.fail("healthcheck-interval-seconds", "the health check's interval of %d seconds must be above its timeout, which is %d by default", interval, defaultTimeout).
			Hint("set healthcheck-timeout-seconds below it")
	case timeoutKnown && !s.has("healthcheck-interval-seconds") && timeout >= defaultInterval:
		s.fail("healthcheck-timeout-seconds", "the health check's timeout of %d seconds must be below its interval, which is %d by default", timeout, defaultInterval).
			Hint("set healthcheck-interval-seconds above it")
	}
}

func checkSuccessCodes(s settings) {
	codes, known := s.text("success-codes")
	protocol := s.get("backend-protocol-version")
	if !known || protocol.Is(tree.Unknown) {
		return
	}
	if !only(codes, digits+",- ") {
		s.fail("success-codes", "success-codes takes codes and ranges such as 200,300-399, not %q", codes)
		return
	}
	kind, least, most := "HTTP", 200, 499
	if protocol.Str() == "GRPC" {
		kind, least, most = "gRPC", 0, 99
	}
	for _, text := range strings.FieldsFunc(codes, func(r rune) bool { return r < '0' }) {
		if n, err := strconv.Atoi(text); err != nil || n < least || n > most {
			s.fail("success-codes", "success-codes takes %s codes from %d to %d, not %s", kind, least, most, text)
			return
		}
	}
}

// list returns the items of a comma-separated annotation, or none if it is not known.
func (s settings) list(key string) []string {
	text, known := s.text(key)
	if !known {
		return nil
	}
	return trimmed(strings.Split(text, ","))
}

// pairs is list for key=value pairs, in which a backslash makes the next character plain text.
func (s settings) pairs(key string) []string {
	text, known := s.text(key)
	if !known {
		return nil
	}
	var items []string
	var item strings.Builder
	escaped := false
	for _, r := range text {
		switch {
		case escaped:
			item.WriteRune(r)
			escaped = false
		case r == '\\':
			escaped = true
		case r == ',':
			items = append(items, item.String())
			item.Reset()
		default:
			item.WriteRune(r)
		}
	}
	return trimmed(append(items, item.String()))
}

// trimmed returns the items without the space around them, and without the empty ones.
func trimmed(items []string) []string {
	for i, item := range items {
		items[i] = strings.TrimSpace(item)
	}
	return slices.DeleteFunc(items, func(item string) bool { return item == "" })
}

func (s settings) checkPairs(key string) {
	for _, pair := range s.pairs(key) {
		if name, _, isPair := strings.Cut(pair, "="); !isPair || name == "" {
			s.fail(key, "%s takes key=value pairs with commas between, and %q is not one", key, pair)
		}
	}
}

// pairMap returns the pairs with both sides trimmed. Of two with one key, the later wins.
func (s settings) pairMap(key string) map[string]string {
	pairs := map[string]string{}
	for _, pair := range s.pairs(key) {
		if name, value, isPair := strings.Cut(pair, "="); isPair {
			pairs[strings.TrimSpace(name)] = strings.TrimSpace(value)
		}
	}
	return pairs
}
