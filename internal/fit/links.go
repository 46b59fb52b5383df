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
		x.checkPolicyPorts(m)
	}
	for _, m := range slices.Concat(x.each("Endpoints"), x.each("EndpointSlice")) {
		x.checkEndpoints(m)
	}
	for _, m := range x.each("FlowSchema") {
		builtIn := strings.Fields("exempt catch-all system node-high leader-election workload-high workload-low global-default")
		if name := m.spec().Get("priorityLevelConfiguration", "name"); !slices.Contains(builtIn, name.Str()) {
			x.warnIfAbsent(m, "PriorityLevelConfiguration", "", name)
		}
	}
	for _, m := range x.each("PersistentVolume") {
		for _, key := range []string{"nodeStageSecretRef", "nodePublishSecretRef", "controllerPublishSecretRef"} {
			if ref := m.spec().Get("csi", key); ref.Get("namespace").Str() != "" {
				x.warnIfAbsent(m, "Secret", ref.Get("namespace").Str(), ref.Get("name"))
			}
		}
	}
	for _, m := range x.each("IngressClass") {
		if ref := m.spec().Get("parameters"); !ref.HasUnknown() {
			x.warnIfNoneNamed(m, ref.Get("kind").Str(), ref.Get("name"))
		}
	}
	for _, m := range x.eachOf("karpenter.sh", "NodePool") {
		// Auto Mode and AKS bring classes of their own.
		if ref := m.spec().Get("template", "spec", "nodeClassRef"); ref.Get("kind").Str() == "EC2NodeClass" && len(x.byKind["EC2NodeClass"]) > 0 {
			x.warnIfNoneNamed(m, "EC2NodeClass", ref.Get("name"))
		}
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

// warnIfNoneNamed is warnIfAbsent for a custom kind, whose objects may have been given any namespace.
func (x *index) warnIfNoneNamed(from member, kind string, name *tree.Node) {
	isNamed := func(m member) bool { return m.Name == name.Str() }
	if kind != "" && !x.mayLack && !slices.ContainsFunc(x.byKind[kind], isNamed) {
		x.warnIfAbsent(from, kind, "", name)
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

// checkTLSSecret warns of a Secret that is to hold a certificate, and lacks its keys.
func (x *index) checkTLSSecret(user member, at tree.Pos, secret member) {
	keys, known := dataKeys(secret)
	if known && len(keys) > 0 && !slices.Contains(keys, corev1.TLSCertKey) && !slices.Contains(keys, "cert") && x.together(user, secret) && !x.controllerAddsKeys(secret) {
		x.log.Warn(code.Unsuited, at, "%s takes its certificate from %s, which has no %s", user, secret, corev1.TLSCertKey).
			Note(secret.namePos(), "it has %s", display.Some(keys, 10)).Hint("name its keys %s and %s", corev1.TLSCertKey, corev1.TLSPrivateKeyKey)
	}
}
