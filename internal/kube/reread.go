package kube

import (
	"context"

	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/tree"
)

type readKey struct {
	content   tree.Fingerprint
	namespace string
}

// Reread is Read, but may give the Object of an equal tree from an earlier compile.
func Reread(ctx context.Context, n *tree.Node, namespace string, log *report.Log) *Object {
	key := func() readKey { return readKey{n.Fingerprint(), namespace} }
	o := report.KeptIfQuiet(ctx, log, key, func(log *report.Log) *Object { return Read(n, namespace, log) })
	// Rules tell objects apart by their address, and one tree may be applied twice.
	own := *o
	own.Node = n
	return &own
}
