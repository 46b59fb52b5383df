package azure

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// maxIdentityName leaves room for the cluster's name within Azure's 128 characters.
const maxIdentityName = 55

// WorkloadIdentity is a managed identity that the pods of one ServiceAccount may act as.
type WorkloadIdentity struct {
	Name string
	// Namespace and ServiceAccount are empty if they were refused.
	Namespace, ServiceAccount string
	Access                    []Grant

	// at is the position of serviceAccount.
	at tree.Pos
}

func (w WorkloadIdentity) account() string { return w.Namespace + "/" + w.ServiceAccount }

func (c *compiler) readWorkloadIdentities() {
	// addresses holds each identity's name joined to each of its roles', as Terraform gets them.
	addresses := map[string]tree.Pos{}
	for _, item := range c.named(c.spec.Get("workloadIdentities"), "workload identities") {
		name := item.Get("name")
		if !isName(name.Text, "-_", maxIdentityName) {
			c.log.Error(code.Invalid, name.Pos, "%q cannot be the name of a workload identity", name.Text).
				Hint("use at most %d letters, digits, - and _, with a letter or digit at each end", maxIdentityName)
		}
		w := WorkloadIdentity{Name: name.Text, at: item.At("serviceAccount")}
		w.Namespace, w.ServiceAccount = c.readServiceAccount(item.Get("serviceAccount"))
		w.Access = c.readIdentityAccess(item, addresses)
		c.identities = append(c.identities, w)
	}
	if len(c.identities) > 0 {
		c.checkFederation(c.spec.At("workloadIdentities"))
	}
}

func (c *compiler) readServiceAccount(n *tree.Node) (namespace, name string) {
	namespace, name, _ = strings.Cut(n.Str(), "/")
	if len(validation.IsDNS1123Label(namespace)) == 0 && len(validation.IsDNS1123Subdomain(name)) == 0 {
		return namespace, name
	}
	if n.Is(tree.String) {
		c.log.Error(code.Invalid, n.Pos, "serviceAccount %q is not of the form namespace/name", n.Text).Hint("write it like shop/web, in lower case")
	}
	return "", ""
}

func (c *compiler) readIdentityAccess(identity *tree.Node, addresses map[string]tree.Pos) []Grant {
	var grants []Grant
	set := grantSet{}
	for _, item := range c.named(identity.Get("access"), "entries of access") {
		role, _ := c.readRole(item.Get("role"))
		g := Grant{Name: item.Get("name").Text, Scope: c.readScope(item.Get("scope")), Role: role}
		address := strings.ToLower(identity.Get("name").Text + "_" + g.Name)
		if first, taken := addresses[address]; taken {
			c.log.Error(code.Duplicate, item.At("name"), "two roles would have the address %s in Terraform", address).
				Note(first, "the first is here").Hint("rename one")
			continue
		}
		addresses[address] = item.At("name")
		if g.Scope != nil && role != nil && c.addGrant(set, g, item.Pos) {
			grants = append(grants, g)
		}
	}
	return grants
}

// checkFederation checks that Entra can trust the cluster's tokens, and that pods get one (workload-identity-deploy-cluster.md).
func (c *compiler) checkFederation(at tree.Pos) {
	webhook := get(c.properties, "securityProfile", "workloadIdentity", "enabled")
	if webhook.True() {
		return // checkWorkloadIdentity checks the issuer.
	}
	const hint = "set oidcIssuerProfile: {enabled: true} and securityProfile: {workloadIdentity: {enabled: true}}"
	severity, lacking := c.lacksIssuer()
	switch {
	case lacking:
		c.log.Add(severity, code.AKSOIDC, at, "workloadIdentities need the OIDC issuer, which the cluster does not turn on").Hint(hint)
	case off(webhook) && !c.automatic():
		c.log.Warn(code.AKSOIDC, at, "securityProfile.workloadIdentity is off, so no pod is given a token for these identities").Hint(hint)
	}
}

// issuerIsOff reports whether the cluster is known to have no OIDC issuer.
func (c *Cluster) issuerIsOff() bool {
	severity, lacking := c.lacksIssuer()
	return lacking && severity == diag.Error
}

// lacksIssuer reports whether the OIDC issuer is off, as an error, or may be, as a warning.
func (c *Cluster) lacksIssuer() (diag.Severity, bool) {
	issuer := get(c.properties, "oidcIssuerProfile", "enabled")
	asked := c.properties.Get("kubernetesVersion")
	severity := c.errorUnlessIgnored("properties", "oidcIssuerProfile", "enabled")
	switch {
	case !off(issuer):
		return severity, false
	case issuer != nil:
		return severity, true
	case c.automatic() || unknown(asked):
		return severity, false
	case asked.Str() == "":
		return diag.Warning, true // Azure chooses the version.
	}
	target, wellFormed := parseKubernetesVersion(asked.Str())
	return severity, wellFormed && target.Minor < issuerByDefault
}
