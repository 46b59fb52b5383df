package fit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/platform/pool"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

const (
	azureUse      = "azure.workload.identity/use"
	azureClientID = "azure.workload.identity/client-id"
	awsRole       = "eks.amazonaws.com/role-arn"
)

// checkIdentities checks that pods, their ServiceAccounts and the cluster agree about workload identity.
func (x *index) checkIdentities() {
	// mayRun reports whether a webhook with a word in its name may be installed.
	mayRun := func(word string) bool {
		isNamed := func(m member) bool { return strings.Contains(m.Name, word) }
		return x.mayLack || x.Platform.Cloud == "" || x.providesKind("MutatingWebhookConfiguration") || slices.ContainsFunc(x.each("MutatingWebhookConfiguration"), isNamed)
	}
	azureIsOn := x.Platform.WorkloadIdentity || mayRun("azure-wi")
	awsIsOn := x.Platform.Cloud == pool.EKS || mayRun("pod-identity")
	for _, w := range x.workloads() {
		if w.Incomplete || w.podLabelsUnknown() {
			continue
		}
		account, found := x.find("ServiceAccount", w.Namespace, cmp.Or(w.account().Str(), "default"))
		var annotations *tree.Node
		if found && x.together(w.member, account) {
			annotations = account.annotations()
		}
		label := w.podLabels().Get(azureUse)
		isAzures := x.Platform.Cloud != pool.EKS || annotations.Get(awsRole) == nil
		switch clientID := annotations.Get(azureClientID); {
		case label.Str() == "true" && !azureIsOn && isAzures:
			x.reportNoAzureIdentity(w, label.Pos)
		case label.Str() == "true" && found && clientID == nil && !annotations.Is(tree.Unknown) && !w.mentionsClientID() && x.together(w.member, account):
			x.log.Warn(code.Identity, label.Pos, "%s asks for a workload identity, and %s does not say which", w, account).
				Note(account.namePos(), "the account is here").Hint("annotate it with %s", azureClientID)
		case label == nil && isFilled(clientID) && isAzures && !w.getsTokenOtherwise():
			x.log.Warn(code.Identity, w.template.At("metadata", "labels"), "%s lacks the pod label %s, so it gets no token for the identity of %s", w, azureUse, account).
				Note(clientID.Pos, "the identity is named here").Hint("add the label %s: \"true\" to the pod template", azureUse)
		case isFilled(annotations.Get(awsRole)) && !awsIsOn && clientID == nil && !w.getsTokenOtherwise():
			x.log.Warn(code.Identity, annotations.At(awsRole), "%s names an IAM role, and %s is not on EKS, so nothing gives %s a token for it", account, report.ThisCluster, w).
				Hint("set it only on EKS; if the pod identity webhook comes from elsewhere, list MutatingWebhookConfiguration/NAME under provides.objects")
		}
	}
}

func isFilled(n *tree.Node) bool { return n.Str() != "" || n.Is(tree.Unknown) }

func (x *index) reportNoAzureIdentity(w workload, at tree.Pos) {
	hint := "install its webhook; if that comes from elsewhere, list MutatingWebhookConfiguration/NAME under provides.objects"
	if x.Platform.Cloud == pool.AKS {
		hint = "set securityProfile: {workloadIdentity: {enabled: true}} and oidcIssuerProfile: {enabled: true}"
	}
	x.log.Warn(code.Identity, at, "%s asks for an Azure workload identity, which %s does not turn on, so its pods get no token", w, report.ThisCluster).Hint("%s", hint)
}

// mentionsClientID reports whether the pods may be told their identity in another way than by their account.
func (w workload) mentionsClientID() bool {
	return slices.ContainsFunc(w.containers(), func(container *tree.Node) bool {
		return container.Get("envFrom") != nil || container.Any(func(n *tree.Node) bool {
			return n.Is(tree.Unknown) || strings.Contains(strings.ToLower(n.Text), "client")
		})
	})
}

// getsTokenOtherwise reports whether the pods project a token themselves, or leave its use to the Secrets Store driver.
func (w workload) getsTokenOtherwise() bool {
	return w.podSpec().Get("volumes").Any(func(n *tree.Node) bool {
		return n.Get("serviceAccountToken", "audience") != nil || n.Text == "secrets-store.csi.k8s.io"
	})
}
