package fit

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

const certManager = "cert-manager.io"

// callback is a Service that the API server calls: for a webhook, an aggregated API or a CRD's conversion.
type callback struct {
	of  member
	ref *tree.Node
	// isOptional says that a failed call is ignored, and skipsTLS that the certificate is not checked.
	isOptional, skipsTLS bool
	// hasCA says that a caBundle is written.
	hasCA bool
}

func (x *index) checkWebhooks() {
	for _, m := range slices.Concat(x.each("ValidatingWebhookConfiguration"), x.each("MutatingWebhookConfiguration")) {
		var last *tree.Node
		for _, webhook := range m.Defaulted.Get("webhooks").Elements() {
			c := callback{of: m, ref: webhook.Get("clientConfig", "service"), isOptional: webhook.Get("failurePolicy").Str() != "Fail"}
			c.hasCA = isFilled(webhook.Get("clientConfig", "caBundle"))
			// The webhooks of one configuration mostly share a Service, and one finding is enough.
			if last == nil || c.ref == nil || !bytes.Equal(last.Without("path").JSON(), c.ref.Without("path").JSON()) {
				x.checkCallback(c)
			}
			last = c.ref
			x.checkOwnPods(c, webhook)
		}
	}
	for _, m := range x.each("APIService") {
		x.checkCallback(callback{of: m, ref: m.spec().Get("service"), hasCA: isFilled(m.spec().Get("caBundle")), skipsTLS: m.spec().Get("insecureSkipTLSVerify").True()})
	}
	for _, m := range x.each("CustomResourceDefinition") {
		// With one version, nothing is converted.
		if config := m.spec().Get("conversion", "webhook", "clientConfig"); config != nil {
			x.checkCallback(callback{of: m, ref: config.Get("service"), hasCA: isFilled(config.Get("caBundle")), isOptional: len(m.spec().Get("versions").Elements()) < 2})
		}
	}
}

func (x *index) serviceOf(c callback) (member, bool) {
	if !c.ref.Is(tree.Map) || c.ref.HasUnknown() {
		return member{}, false
	}
	return x.find("Service", c.ref.Get("namespace").Str(), c.ref.Get("name").Str())
}

// servers returns the workloads behind a Service.
func (x *index) servers(service member) []workload {
	selector := service.spec().Get("selector")
	if len(selector.Entries()) == 0 || selector.HasUnknown() {
		return nil
	}
	selected, _ := x.labelled().selected(service.Namespace, selector)
	return selected
}

func (x *index) checkCallback(c callback) {
	service, found := x.serviceOf(c)
	if !found {
		x.checkCallbackExists(c)
		return
	}
	inDoubt := c.isOptional || !x.together(c.of, service)
	port := c.ref.Get("port")
	if port == nil || port.Defaulted {
		port = tree.NewInt(443, c.ref.Pos)
	}
	if service.lacksPort(port.Canonical()) {
		finding := x.reportNoServicePort(errorUnless(inDoubt), c.of, service, port)
		if port.Pos == c.ref.Pos {
			finding.Hint("a webhook that names no port is called on 443: set port")
		}
	}
	if !c.skipsTLS {
		x.checkCertificate(c, service, inDoubt)
	}
}

// checkCallbackExists warns of an absent Service. Without a cluster, that takes one of its name in another namespace, or one with a close name.
func (x *index) checkCallbackExists(c callback) {
	name := c.ref.Get("name")
	key := objectKey{"Service", c.ref.Get("namespace").Str(), name.Str()}
	if c.ref.HasUnknown() || key.name == "" || len(x.byName[key]) > 0 {
		return
	}
	// An operator that converts its own CRDs also writes their webhook's address.
	if !x.alone && (c.of.Kind != "CustomResourceDefinition" || !x.makers().mayCreate(c.of.release, "customresourcedefinitions", "")) {
		x.warnIfAbsent(c.of, key.kind, key.namespace, name)
	}
	if !x.alone || !x.maySearch() {
		return
	}
	for _, service := range x.each("Service") {
		isMoved := service.Name == key.name && x.placed(service)
		isMisspelt := service.Namespace == key.namespace && suggest.Closest(key.name, []string{service.Name}) != ""
		if (isMoved || isMisspelt) && x.together(c.of, service) {
			x.log.Warn(code.MissingObject, name.Pos, "%s calls the Service %s/%s, which is not among the objects", c.of, key.namespace, key.name).
				Note(service.namePos(), "there is a Service %s/%s", service.Namespace, service.Name).Hint("correct the name or the namespace")
			return
		}
	}
}

const injectCA = certManager + "/inject-ca-from"

// checkCertificate checks that the Certificate of the pods behind a Service is trusted, and is for the name that the API server asks for.
func (x *index) checkCertificate(c callback, service member, inDoubt bool) {
	serving := x.servingCertificates(service)
	injected := c.of.annotations().Get(injectCA)
	if !injected.Is(tree.String) {
		x.checkTrusted(c, serving)
		return
	}
	namespace, name, _ := strings.Cut(injected.Text, "/")
	key := objectKey{"Certificate", namespace, name}
	source, hasSource := x.findOf(certManager, key)
	isLeaf := hasSource && !source.spec().Get("isCA").True() && source.spec().Get("dnsNames") != nil
	switch {
	case x.lacks(key, c.of):
		x.reportMissing(c.of, key, injected.Pos)
	case x.alone && len(x.byName[key]) == 0 && len(serving) > 0 && (serving[0].Name != name || x.placed(serving[0])) && len(x.byKind["Certificate"]) == 1:
		x.log.Warn(code.MissingObject, injected.Pos, "%s takes its CA from the Certificate %s, which is not among the objects", c.of, injected.Text).
			Note(serving[0].namePos(), "its pods use this one").Hint("did you mean %s/%s?", serving[0].Namespace, serving[0].Name)
	case isLeaf && !slices.Contains(serving, source):
		serving = append(serving, source)
	}
	host := service.Name + "." + service.Namespace + ".svc"
	mayCover := func(certificate member) bool {
		covers := func(n *tree.Node) bool {
			return strings.EqualFold(n.Str(), host) || n.Str() == "*."+service.Namespace+".svc"
		}
		return certificate.spec().HasUnknown() || slices.ContainsFunc(certificate.spec().Get("dnsNames").Elements(), covers)
	}
	if len(serving) == 0 || slices.ContainsFunc(serving, mayCover) {
		return
	}
	wrong := serving[0]
	if isLeaf {
		wrong = source
	}
	var listed []string
	for _, n := range wrong.spec().Get("dnsNames").Elements() {
		listed = append(listed, n.Str())
	}
	x.log.Add(errorUnless(inDoubt || !isLeaf), code.Webhook, wrong.spec().At("dnsNames"), "the API server calls %s as %s, and %s is for %s", service, host, wrong, cmp.Or(display.Some(listed, 4), "no DNS name")).
		Note(c.ref.Pos, "%s calls it here", c.of).Hint("add %s to dnsNames", host)
}

// checkTrusted warns of a webhook whose pods have a Certificate, and which is given no CA.
func (x *index) checkTrusted(c callback, serving []member) {
	injects := func(key string) bool { return strings.Contains(key, "inject") }
	if len(serving) == 0 || c.hasCA || c.of.annotations().HasUnknown() || slices.ContainsFunc(c.of.annotations().Keys(), injects) {
		return
	}
	// A controller that may change webhooks writes the CA itself.
	mayWrite := func(role member) bool {
		return role.Defaulted.Get("rules").Any(func(n *tree.Node) bool { return n.Text == strings.ToLower(c.of.Kind)+"s" })
	}
	if x.maySearch() && !slices.ContainsFunc(x.each("ClusterRole"), mayWrite) {
		x.log.Warn(code.Webhook, c.ref.Pos, "%s has no caBundle, and nothing injects one, so the API server does not trust %s", c.of, serving[0]).
			Hint("annotate it with %s: %s/%s", injectCA, serving[0].Namespace, serving[0].Name)
	}
}

// servingCertificates returns the Certificates whose Secrets the pods behind a Service use.
func (x *index) servingCertificates(service member) []member {
	var certificates []member
	for _, w := range x.servers(service) {
		for _, volume := range w.podSpec().Get("volumes").Elements() {
			for _, source := range x.makers().sources[objectKey{"Secret", w.Namespace, volume.Get("secret", "secretName").Str()}] {
				if source.Kind == "Certificate" && source.group() == certManager {
					certificates = append(certificates, source)
				}
			}
		}
	}
	return certificates
}

// checkOwnPods warns of a webhook that must approve the very pods which serve it.
func (x *index) checkOwnPods(c callback, webhook *tree.Node) {
	lists := func(rule *tree.Node, key, value string) bool {
		return slices.ContainsFunc(rule.Get(key).Elements(), func(n *tree.Node) bool { return n.Str() == value || n.Str() == "*" })
	}
	createsPods := func(rule *tree.Node) bool {
		return lists(rule, "apiGroups", "") && lists(rule, "resources", "pods") && lists(rule, "operations", "CREATE") && rule.Get("scope").Str() != "Cluster"
	}
	if c.isOptional || len(webhook.Get("matchConditions").Elements()) > 0 || !slices.ContainsFunc(webhook.Get("rules").Elements(), createsPods) {
		return
	}
	service, found := x.serviceOf(c)
	namespaces, ok := parseSelector(webhook.Get("namespaceSelector"))
	if !found || !ok {
		return
	}
	if namespace, declared := x.find("Namespace", "", service.Namespace); !namespaces.Empty() && (!declared || !namespaces.Matches(labelTree{namespace.Defaulted.Get("metadata", "labels")})) {
		return
	}
	for _, w := range x.servers(service) {
		if w.isSelectedBy(webhook.Get("objectSelector")) {
			x.log.Warn(code.Webhook, webhook.At("name"), "the webhook %s must approve the pods of %s, which serve it, so once they are all down none can start", webhook.Get("name").Str(), w).
				Note(w.namePos(), "those pods are here").Hint("leave its own namespace out with a namespaceSelector")
			return
		}
	}
}
