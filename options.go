package slipway

import (
	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/compile"
	"github.com/slipway/slipway/internal/report/code"
)

// Options adjusts a check. The zero value checks everything.
type Options struct {
	// CRDs are files and folders of CustomResourceDefinitions, besides those in the fleet.
	CRDs []string
	// Values are Helm values files. A native chart that nothing releases is checked with each, and with its defaults.
	Values []string
	// Ignore silences codes everywhere. An error that leaves part of the input
	// unread is silenced only in Check, and those of the family yaml never.
	Ignore []diag.Code
	// Strict makes a warning count as an error does.
	Strict bool
	// FailUnchecked makes a part that could not be checked count as an error does.
	FailUnchecked bool
	// Cluster limits the clusters to one, and checks plain manifests as if they were deployed there.
	// It may also be the path of an entry of Flux or Argo CD. A cluster that a method's argument names wins over it.
	Cluster string
	// KubeVersion, such as "1.33", is the version of Kubernetes for whatever names none. The default is 1.34.
	KubeVersion string
	// RepoURLs are addresses by which Flux and Argo CD know this repository, besides those of its Git remotes.
	RepoURLs []string
}

func (o Options) internal() (compile.Options, error) {
	target, err := compile.Kubernetes(o.KubeVersion)
	opts := compile.Options{Cluster: o.Cluster, Kubernetes: target, CRDs: o.CRDs, Values: o.Values, Ignore: internalCodes(o.Ignore), RepoURLs: o.RepoURLs}
	return opts, err
}

func internalCodes(codes []diag.Code) []code.Code {
	out := make([]code.Code, len(codes))
	for i, c := range codes {
		out[i] = code.Code(c)
	}
	return out
}
