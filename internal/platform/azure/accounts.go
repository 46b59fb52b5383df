package azure

import (
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/chart/values"
	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// This file follows each workload identity to its ServiceAccount (workload-identity-overview.md).
// Package fit follows an account on to its pods.

const clientIDAnnotation = "azure.workload.identity/client-id"

// Workloads is what is installed in a cluster.
type Workloads struct {
	Releases []Installed
	// Provided lists the objects that exist by other means, as Kind/name or Kind/namespace/name.
	Provided []string
	// Incomplete says that there may be further objects.
	Incomplete bool
}

// Installed is objects that are installed together.
type Installed struct {
	Objects []*kube.Object
	// Values are those of their release, or nil.
	Values *tree.Node
}

// account is a ServiceAccount.
type account struct {
	*kube.Object
	// values are those of its release.
	values *tree.Node
}

func (a account) id() string { return a.Namespace + "/" + a.Name }

func (a account) clientID() *tree.Node {
	return get(a.Defaulted, "metadata", "annotations", clientIDAnnotation)
}

// chain checks the workload identities of a cluster against its objects.
type chain struct {
	*Cluster
	Workloads
	log      *report.Log
	accounts []account
	// misplaced holds the identities whose client ID was found on another account.
	misplaced map[string]bool
}

// CheckAccounts checks that each workload identity trusts a ServiceAccount that exists and carries its client ID.
func (c *Cluster) CheckAccounts(in Workloads, log *report.Log) {
	if len(c.identities) == 0 {
		return
	}
	x := chain{Cluster: c, Workloads: in, log: log, misplaced: map[string]bool{}}
	for _, r := range in.Releases {
		for _, o := range r.Objects {
			switch {
			case o.Kind != "ServiceAccount" || o.APIVersion != "v1":
			case o.Name == "" || o.Namespace == "" || unknown(o.Defaulted.Get("metadata", "namespace")):
				x.Incomplete = true
			default:
				x.accounts = append(x.accounts, account{Object: o, values: r.Values})
			}
		}
	}
	var sound []account
	for _, a := range x.accounts {
		if x.checkCarried(a) {
			sound = append(sound, a)
		}
	}
	for _, w := range c.identities {
		i := slices.IndexFunc(sound, func(a account) bool { return a.id() == w.account() })
		switch {
		case w.ServiceAccount == "" || x.misplaced[w.Name]:
		case i >= 0:
			x.checkCarries(sound[i], w)
		default:
			x.checkExists(w)
		}
	}
}

func clientIDOutput(w WorkloadIdentity) string { return "workloadIdentities." + w.Name + ".clientId" }

// checkCarried reports an account whose client ID is an output that cannot work there, and then returns false.
func (x chain) checkCarried(a account) bool {
	value := a.clientID()
	output := values.OutputOf(value)
	i := slices.IndexFunc(x.identities, func(w WorkloadIdentity) bool { return clientIDOutput(w) == output })
	switch {
	case output == "":
		return true
	case i < 0:
		x.log.Error(code.AKSAccount, value.Pos, "ServiceAccount %s takes %s as its client ID", a.id(), output).
			Hint("use !output workloadIdentities.NAME.clientId")
		return false
	}
	w := x.identities[i]
	if w.ServiceAccount == "" || w.account() == a.id() {
		return true
	}
	x.misplaced[w.Name] = true
	x.log.Error(code.AKSAccount, w.at, "identity %s trusts only %s, and its client ID is on ServiceAccount %s", w.Name, w.account(), a.id()).
		Note(value.Pos, "the account gets it here").Hint("set serviceAccount: %s, or give that account an identity of its own", a.id())
	return false
}

func (x chain) checkExists(w WorkloadIdentity) {
	var ids []string
	for _, a := range x.accounts {
		ids = append(ids, a.id())
	}
	provided := slices.Contains(x.Provided, "ServiceAccount/"+w.account()) || slices.Contains(x.Provided, "ServiceAccount/"+w.ServiceAccount)
	if x.Incomplete || provided || w.ServiceAccount == "default" || slices.Contains(ids, w.account()) {
		return
	}
	f := x.log.Warn(code.AKSAccount, w.at, "identity %s trusts ServiceAccount %s, which no release of %s has", w.Name, w.account(), report.ThisCluster).
		Hint("if it comes from elsewhere, list ServiceAccount/%s under provides.objects", w.account()).Hint("%s", suggest.Hint(w.account(), ids))
	if i := slices.IndexFunc(x.accounts, func(a account) bool { return a.Name == w.ServiceAccount }); i >= 0 {
		f.Hint("did you mean %s?", ids[i])
	}
}

// checkCarries warns if an identity's account does not get its client ID. That is no
// error: a pod may be told the ID in another way, and one that is written out may be right.
func (x chain) checkCarries(a account, w WorkloadIdentity) {
	value := a.clientID()
	wanted := clientIDOutput(w)
	isWanted := func(n *tree.Node) bool { return values.OutputOf(n) == wanted }
	hint := "set its annotation " + clientIDAnnotation + " to !output " + wanted + ", through the release's values"
	switch {
	case isWanted(value) || a.Incomplete:
	case value.Is(tree.String) && value.Text != "":
		x.log.Warn(code.AKSAccount, value.Pos, "the client ID of ServiceAccount %s is written out, and Azure chooses that of identity %s", a.id(), w.Name).
			Note(w.at, "the identity trusts it here").Hint("%s", hint)
	case a.values.Any(isWanted):
		// The release hands it to the pods, or Helm's engine has hidden which value this is.
	case !unknown(value):
		x.log.Warn(code.AKSAccount, w.at, "ServiceAccount %s does not carry the client ID of identity %s", a.id(), w.Name).
			Note(a.Defaulted.At("metadata", "name"), "the account is here").Hint("%s", hint)
	case a.values.Any(isIdentityOutput) && !a.values.Any(isSuppliedByHand):
		x.log.Warn(code.AKSAccount, w.at, "ServiceAccount %s has a client ID, but its release is not given that of identity %s", a.id(), w.Name).
			Hint("%s", hint)
	}
}

func isIdentityOutput(n *tree.Node) bool {
	return strings.HasPrefix(values.OutputOf(n), "workloadIdentities.")
}

// isSuppliedByHand reports whether a value is !external, or was refused.
func isSuppliedByHand(n *tree.Node) bool { return unknown(n) && values.OutputOf(n) == "" }
