// Package azuretest compiles short aks blocks, for the tests of the checks and of the Terraform writer.
package azuretest

import (
	_ "embed" // For Everything.
	"slices"
	"testing"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/platform/azure"
	"github.com/slipway/slipway/internal/platform/pool"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/parse"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Everything is a block that uses every part of the Terraform writer.
//
//go:embed everything.yaml
var Everything string

// Whole is a block with every kind of resource that can stand around a cluster.
//
//go:embed whole.yaml
var Whole string

// base is the smallest sound block.
const base = `apiVersion: 2025-07-01
location: westeurope
resourceGroup: rg-demo
identity: {type: SystemAssigned}
properties:
  dnsPrefix: demo
  agentPoolProfiles:
    - {name: system, mode: System, count: 3, vmSize: Standard_D4s_v5}
`

// Parse returns the one document of a text, or an empty map for no text.
func Parse(t testing.TB, file, text string) *tree.Node {
	t.Helper()
	log := report.New()
	docs := parse.Documents(file, text, log)
	if len(docs) == 0 && log.Empty() {
		return tree.NewMap(tree.Pos{File: file, Line: 1, Column: 1})
	}
	if len(docs) != 1 || docs[0].Faults != nil {
		t.Fatalf("%s is not one clean document: %s", file, log.Diagnostics(report.Options{}))
	}
	return docs[0].Root
}

// Block returns text laid over the smallest sound block. Maps merge, and all else is replaced.
func Block(t testing.TB, text string) *tree.Node {
	t.Helper()
	return merge(Parse(t, "base", base), Parse(t, "case", text))
}

func merge(bottom, top *tree.Node) *tree.Node {
	if !bottom.Is(tree.Map) || !top.Is(tree.Map) {
		return top
	}
	out := bottom.Copy()
	out.Pos = top.Pos
	for _, f := range top.Fields {
		f.Value = merge(bottom.Get(f.Key), f.Value)
		out.Put(f)
	}
	return out
}

// Compile checks Block(text) as the cluster demo. The text may have three keys
// for tests alone: morePools adds to the one System pool, profiles holds
// NodeProfiles by name, and labelPrefix is the Cluster's.
func Compile(t testing.TB, text string) (*azure.Cluster, diag.List) {
	t.Helper()
	spec := Block(t, text)
	if more := spec.Get("morePools"); more != nil {
		pools := spec.Get("properties", "agentPoolProfiles")
		pools.Items = append(pools.Items, more.Items...)
	}
	log := report.New()
	resolver := &pool.Resolver{Profiles: pool.Profiles{}, Prefix: spec.Get("labelPrefix").Str(), Log: log}
	for _, f := range spec.Get("profiles").Entries() {
		resolver.Profiles[f.Key] = pool.ReadProfile(f.Value, log)
	}
	spec = spec.Without("morePools", "profiles", "labelPrefix")
	cluster := azure.Compile(azure.Input{Name: "demo", Spec: spec, Resolver: resolver, Kubernetes: version.Assumed()}, log.For("demo"))
	resolver.ReportMissing()
	return cluster, log.Diagnostics(report.Options{})
}

// MustCompile is Compile for a block that has no error.
func MustCompile(t testing.TB, text string) *azure.Cluster {
	t.Helper()
	cluster, found := Compile(t, text)
	if found.Count(diag.Error) > 0 {
		t.Fatal(found)
	}
	return cluster
}

// Blocked reports whether a finding keeps a build from writing, even if it is silenced.
func Blocked(found diag.List) bool {
	return slices.ContainsFunc(found, func(d diag.Diagnostic) bool {
		rule, _ := code.Lookup(code.Code(d.Code))
		return d.Severity == diag.Error && rule.Blocks
	})
}
