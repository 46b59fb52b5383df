package awsrules

import (
	"maps"
	"slices"
	"strings"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// ingress is an Ingress that the load balancer controller serves.
type ingress struct {
	*kube.Object
	// settings are its annotations, without those that its class overrides.
	settings
	autoMode bool
	// params is the spec of its class's IngressClassParams, or nil.
	params *tree.Node
	// paramsUnknown says that its class has parameters, and we cannot tell what they set.
	paramsUnknown bool
	// ports is nil where its listeners are not known.
	ports map[int64]protocol
}

type serviceKey struct{ namespace, name string }

// services are those that the files hold.
type services struct {
	byName map[serviceKey]*kube.Object
	// together says that they are surely deployed with the Ingresses. Otherwise two files may be for two clusters.
	together bool
}

func checkIngresses(objects []*kube.Object, together bool, log *report.Log) {
	classes := classesIn(objects)
	known := services{byName: map[serviceKey]*kube.Object{}, together: together}
	for _, o := range objects {
		if o.Typed != nil && o.Kind == "Service" {
			known.byName[serviceKey{o.Namespace, o.Name}] = o
		}
	}
	groups := map[string][]ingress{}
	for _, o := range objects {
		if o.Typed == nil || o.Kind != "Ingress" {
			continue
		}
		in, served := classes.ingressOf(o, log)
		if !served {
			continue
		}
		in.ports = in.listeners()
		in.check(known)
		if group := in.group(); group != "" {
			groups[group] = append(groups[group], in)
		} else {
			checkRedirect([]ingress{in})
		}
	}
	for name, members := range groups {
		checkGroup(name, members, together)
		checkRedirect(members)
	}
}

// check applies the rules that need no other Ingress.
func (in ingress) check(known services) {
	in.checkKeys()
	in.checkLoadBalancer()
	in.checkCertificates()
	in.checkJSON()
	in.checkTargetGroups(known)
	for _, entry := range in.paths() {
		in.checkIsService(entry.Get("backend"))
		in.checkPath(entry.Get("path"), entry.Get("pathType").Str())
	}
	in.checkIsService(in.Node.Get("spec", "defaultBackend"))
	for _, backend := range in.backends() {
		in.checkBackend(backend, known)
	}
}

func (in ingress) paths() []*tree.Node {
	var paths []*tree.Node
	for _, rule := range in.Node.Get("spec", "rules").Elements() {
		paths = append(paths, rule.Get("http", "paths").Elements()...)
	}
	return paths
}

// backends returns the field service of each backend whose name is known.
func (in ingress) backends() []*tree.Node {
	backends := []*tree.Node{in.Node.Get("spec", "defaultBackend", "service")}
	for _, entry := range in.paths() {
		backends = append(backends, entry.Get("backend", "service"))
	}
	return slices.DeleteFunc(backends, func(backend *tree.Node) bool { return !backend.Get("name").Is(tree.String) })
}

// serviceOf returns the Service of a backend, or nil.
func (in ingress) serviceOf(backend *tree.Node, known services) *kube.Object {
	return known.byName[serviceKey{in.Namespace, backend.Get("name").Text}]
}

// checkTargetGroups checks the annotations that each backend gets. A Service's own win over those of the Ingress.
func (in ingress) checkTargetGroups(known services) {
	checked := map[*kube.Object]bool{}
	check := func(service *kube.Object) {
		if checked[service] {
			return
		}
		checked[service] = true
		s := in.settings
		if service != nil {
			s = in.settingsFor(service, known)
			s.checkHealthPort(service.Name, service.Defaulted.Get("spec"), s.get("target-type").Str() == "ip" && !in.classMaySet("targetType"))
		}
		checkTargetGroup(s)
		checkAuthentication(s, in.listensForHTTPS())
	}
	for _, backend := range in.backends() {
		if backend.Get("port", "name").Str() != "use-annotation" {
			check(in.serviceOf(backend, known))
		}
	}
	if len(checked) == 0 || in.Node.Get("spec").HasUnknown() {
		check(nil)
	}
}

func (in ingress) settingsFor(service *kube.Object, known services) settings {
	s := in.settings
	own := service.Node.Get("metadata", "annotations")
	if own.Is(tree.Unknown) {
		return s.asWarnings()
	}
	merged := tree.NewMap(s.at)
	merged.Fields = slices.Clone(s.node.Entries())
	for _, f := range own.Entries() {
		if strings.HasPrefix(f.Key, ALBPrefix) && (f.Key != ALBPrefix+"target-type" || !in.classSets("targetType")) {
			merged.Put(f)
		}
	}
	s.node = merged
	if !known.together && !sameFile(service, in.Object) {
		s.overridable = append(slices.Clip(s.overridable), "healthcheck-port")
	}
	return s
}

func (in ingress) checkIsService(backend *tree.Node) {
	if resource := backend.Get("resource"); resource.IsSet() {
		in.log.Add(in.severity, code.ALB, resource.Pos, "the load balancer controller takes only a service as a backend, not a resource")
	}
}

func (in ingress) listensForHTTPS() bool {
	return slices.Contains(slices.Collect(maps.Values(in.ports)), https)
}

func (in ingress) checkCertificates() {
	listensForHTTPS := in.listensForHTTPS()
	s := in.settings
	if in.ports != nil && !listensForHTTPS {
		s = s.asWarnings() // Only an HTTPS listener is given the certificates.
	}
	for _, text := range in.list("certificate-arn") {
		if !isCertificate(text) {
			s.fail("certificate-arn", "%q is not the ARN of a certificate", text).Hint("write arn:aws:acm:REGION:123456789012:certificate/ID")
		}
	}
	mayHaveOne := in.has("certificate-arn") || in.has("create-acm-cert") || in.classMaySet("certificateArn") || in.mayBeInGroup()
	if listensForHTTPS && !mayHaveOne && !in.mayHaveHost() {
		// IngressClassParams that the files do not hold could still supply one.
		in.log.Warn(code.ALBListener, in.pos("listen-ports"), "Ingress %s listens for HTTPS, but has no certificate and no host to find one for", in.Name).
			Hint("give it a certificate's ARN, or a host")
	}
}

func (in ingress) mayHaveHost() bool {
	spec := in.Node.Get("spec")
	inRule := slices.ContainsFunc(spec.Get("rules").Elements(), func(rule *tree.Node) bool { return rule.Get("host").IsSet() })
	inTLS := slices.ContainsFunc(spec.Get("tls").Elements(), func(tls *tree.Node) bool { return len(tls.Get("hosts").Elements()) > 0 })
	return inRule || inTLS || spec.HasUnknown()
}

func (in ingress) checkPath(path *tree.Node, pathType string) {
	switch text := path.Str(); {
	case !path.Is(tree.String) || in.Incomplete:
	case (pathType == "Exact" || pathType == "Prefix") && strings.ContainsAny(text, "*?"):
		in.log.Add(in.severity, code.ALBPath, path.Pos, "a path of type %s cannot hold * or ?, and %s does", pathType, text).
			Hint("use the type ImplementationSpecific; a Prefix needs no wildcard")
	case text == "":
		in.log.Warn(code.ALBPath, path.Pos, "the path is empty, so the rule matches every request").Hint("write /* if that is meant")
	case strings.Contains(text, "./"):
		in.log.Warn(code.ALBPath, path.Pos, "the path %s holds ./ or ../, which clients resolve before they send a request", text)
	}
}

func (in ingress) checkBackend(backend *tree.Node, known services) {
	name := backend.Get("name")
	if backend.Get("port", "name").Str() == "use-annotation" {
		if !in.has("actions." + name.Text) {
			in.log.Add(in.severity, code.ALB, name.Pos, "the port use-annotation needs the annotation %sactions.%s", ALBPrefix, name.Text)
		}
		return
	}
	service := in.serviceOf(backend, known)
	if service == nil || !isClusterIP(service) || in.classMaySet("targetType") {
		return
	}
	annotations := service.Node.Get("metadata", "annotations")
	if annotations.Is(tree.Unknown) {
		return
	}
	target := annotations.Get(ALBPrefix + "target-type")
	if target == nil {
		target = in.get("target-type")
	}
	severity := in.severity
	if !known.together && !sameFile(service, in.Object) {
		severity = diag.Warning
	}
	var finding *report.Finding
	switch {
	case target.Str() == "instance":
		finding = in.log.Add(severity, code.ALBTargetType, target.Pos,
			"the target type instance needs a NodePort or LoadBalancer Service, but %s is a ClusterIP", name.Text)
	case target == nil && !in.autoMode:
		finding = in.log.Warn(code.ALBTargetType, name.Pos, "the controller's default target type, instance, cannot reach the ClusterIP Service %s", name.Text)
	default:
		return
	}
	finding.Note(service.Node.At("spec", "type"), "the Service is here").Hint("use the target type ip")
}

func isClusterIP(service *kube.Object) bool {
	return service.Defaulted.Get("spec", "type").Str() == "ClusterIP"
}

func sameFile(a, b *kube.Object) bool { return a.Node.Pos.File == b.Node.Pos.File }
