package helmfile

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/slipway/slipway/internal/syntax/tree"
)

// helmfile stops if a values file is missing. But a shell leaves an empty one where
// tofu fails, and an old one lacks a value that was added since. The guard stops on those too.
//
//go:embed guard/outputs.gotmpl
var outputsGuardBody string

// OutputsPath returns where a release's values from Terraform must be saved, from the cluster's folder.
func OutputsPath(namespace, name string) string { return "outputs/" + namespace + "/" + name + ".json" }

func (r *Release) outputsGuardPath() string { return "outputs/" + r.id() + ".yaml.gotmpl" }

func (r *Release) outputsGuard() []byte {
	keys, _ := json.Marshal(leafKeys(r.Outputs, nil)) // Strings always encode.
	command := "tofu output -json " + r.OutputName + " > ../" + OutputsPath(r.Namespace, r.Name)
	return fmt.Appendf(nil, "%s# Stops helmfile if a value from Terraform is not saved.\n"+
		"{{- $release := %q }}\n{{- $file := %q }}\n{{- $command := %q }}\n{{- $wanted := fromJson %q }}\n%s",
		header, r.id(), r.Name+".json", command, keys, outputsGuardBody)
}

// leafKeys returns the keys that lead to each value below a map.
func leafKeys(n *tree.Node, above []string) [][]string {
	if !n.Is(tree.Map) {
		return [][]string{slices.Clone(above)}
	}
	var all [][]string
	for _, f := range n.Fields {
		all = append(all, leafKeys(f.Value, append(above, f.Key))...)
	}
	return all
}
