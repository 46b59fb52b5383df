package kube

import (
	"context"

	"github.com/slipway/slipway/internal/memo"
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
	return report.KeptIfQuiet(ctx, log, key, func(log *report.Log) *Object { return Read(n, namespace, log) }).of(n)
}

// Place names an object that each compile makes anew.
type Place struct {
	// Written is the tree that it is made from, Release what it is made for, and Index tells apart the objects of a loop.
	Written   *tree.Node
	Release   tree.Pos
	Index     int
	Namespace string
}

// RereadAt is Reread for a tree that shares most of its parts with the last one at its place, and so is quicker to compare than to hash.
func RereadAt(ctx context.Context, n *tree.Node, at Place, log *report.Log) *Object {
	if earlier, found := memo.Recall[*Object](ctx, at); found && tree.Identical(earlier.Node, n) {
		return earlier.of(n)
	}
	o, isQuiet := report.Try(ctx, log, func(log *report.Log) *Object { return Read(n, at.Namespace, log) })
	if isQuiet {
		memo.Keep(ctx, at, o)
	}
	return o
}

// of returns a copy for an equal tree. Rules tell objects apart by their address, and one tree may be applied twice.
func (o *Object) of(n *tree.Node) *Object {
	own := *o
	own.Node = n
	return &own
}
