package fit

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// checkLinks follows the references of the kinds that have no file of their own.
func (x *index) checkLinks() {
	for _, m := range x.each("NetworkPolicy") {
		x.checkSelectsPods(m, m.spec().Get("podSelector"), "it has no effect")
	}
	for _, m := range x.each("StatefulSet") {
		x.checkGoverningService(m)
	}
	for _, m := range slices.Concat(x.each("RoleBinding"), x.each("ClusterRoleBinding")) {
		x.checkBinding(m)
	}
	for _, m := range x.each("Ingress") {
		for _, tls := range m.spec().Get("tls").Elements() {
			name := tls.Get("secretName")
			x.warnIfAbsent(m, "Secret", m.Namespace, name)
			if secret, found := x.find("Secret", m.Namespace, name.Str()); found {
				x.checkTLSSecret(m, name.Pos, secret)
			}
		}
	}
	for _, m := range x.each("Secret") {
		if m.Defaulted.Get("type").Str() == string(corev1.SecretTypeServiceAccountToken) {
			if name := m.annotations().Get(corev1.ServiceAccountNameKey); name.Str() != "default" {
				x.warnIfAbsent(m, "ServiceAccount", m.Namespace, name)
			}
		}
	}
	for _, m := range x.each("ValidatingAdmissionPolicyBinding") {
		x.checkPolicyBinding(m)
	}
	for _, m := range x.each("PersistentVolumeClaim") {
		x.warnIfAbsent(m, "VolumeAttributesClass", "", m.spec().Get("volumeAttributesClassName"))
		if source := m.spec().Get("dataSource"); source.Get("kind").Str() == m.Kind {
			x.warnIfAbsent(m, m.Kind, m.Namespace, source.Get("name"))
		}
	}
	for _, m := range x.eachOf(certManager, "Certificate") {
		// A ClusterIssuer is mostly the cluster's own, and is often made by hand.
		if ref := m.spec().Get("issuerRef"); cmp.Or(ref.Get("kind").Str(), "Issuer") == "Issuer" && cmp.Or(ref.Get("group").Str(), certManager) == certManager && !ref.HasUnknown() {
			x.warnIfAbsent(m, "Issuer", m.Namespace, ref.Get("name"))
		}
	}
}

func (x *index) checkPolicyBinding(binding member) {
	name := binding.spec().Get("policyName")
	x.warnIfAbsent(binding, "ValidatingAdmissionPolicy", "", name)
	policy, found := x.find("ValidatingAdmissionPolicy", "", name.Str())
	if !found {
		return
	}
	ref := binding.spec().Get("paramRef")
	if kind := policy.spec().Get("paramKind", "kind").Str(); kind != "" && ref.Get("namespace").Str() != "" && ref.Get("parameterNotFoundAction").Str() == "Deny" {
		x.warnIfAbsent(binding, kind, ref.Get("namespace").Str(), ref.Get("name"))
	}
}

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
	// One pod has no peers to find, and many charts run it so.
	hasPeers := x.pods.Replicas(set.Object).Most > 1
	switch {
	case found && x.together(set, service) && len(service.spec().Get("selector").Entries()) > 0 && !selects(service):
		x.log.Warn(code.Unsuited, name.Pos, "%s names %s, which does not select its pods, %s", set, service, effect).
			Note(service.spec().At("selector"), "its selector is here").Hint("make the selector match the pods' labels")
	case found && x.together(set, service) && hasPeers && !isHeadless(service) && w.usesPodNames(name.Text):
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
		} else if hasPeers {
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

// checkTLSSecret warns of a Secret that is to hold a certificate, and lacks its keys.
func (x *index) checkTLSSecret(user member, at tree.Pos, secret member) {
	keys, known := dataKeys(secret)
	if known && len(keys) > 0 && !slices.Contains(keys, corev1.TLSCertKey) && !slices.Contains(keys, "cert") && x.together(user, secret) && !x.controllerAddsKeys(secret) {
		x.log.Warn(code.Unsuited, at, "%s takes its certificate from %s, which has no %s", user, secret, corev1.TLSCertKey).
			Note(secret.namePos(), "it has %s", display.Some(keys, 10)).Hint("name its keys %s and %s", corev1.TLSCertKey, corev1.TLSPrivateKeyKey)
	}
}
