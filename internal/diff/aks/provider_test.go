package aks_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/diff/aks"
	"github.com/slipway/slipway/internal/diff/verdict"
	"github.com/slipway/slipway/internal/emit/terraform"
	"github.com/slipway/slipway/internal/platform/azure"
	"github.com/slipway/slipway/internal/testing/standin"
	"github.com/slipway/slipway/internal/testing/testenv"
	"github.com/slipway/slipway/plan"
)

// running is a block that was applied.
type running struct {
	azure *standin.Azure
	state []byte
}

func apply(t *testing.T, block string) running {
	r := running{azure: standin.Start(t)}
	dir := testenv.WriteFiles(t, map[string]string{"main.tf.json": string(terraform.Module(compile(t, block)))})
	r.azure.Settle(t, dir)
	var err error
	if r.state, err = os.ReadFile(filepath.Join(dir, "terraform.tfstate")); err != nil {
		t.Fatal(err)
	}
	return r
}

// The real provider judges each case whose refusals the stand-in models, which those of service.txtar are not.
func TestTheProviderAgrees(t *testing.T) {
	standin.Provider(t)
	for path, archive := range archives(t) {
		if filepath.Base(path) == "service.txtar" {
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			applied := map[string]running{}
			parent := t
			for _, file := range archive.Files {
				before, after := revisions(t, archive, file)
				t.Run(file.Name, func(t *testing.T) {
					if applied[before].azure == nil {
						applied[before] = apply(t, before).keptFor(parent)
					}
					judge(t, applied[before], compile(t, before), compile(t, after))
				})
			}
		})
	}
}

// keptFor returns a copy that lasts as long as another test.
func (r running) keptFor(t *testing.T) running {
	return running{azure: r.azure.Fork(t), state: r.state}
}

func judge(t *testing.T, base running, before, after *azure.Cluster) {
	v := aks.Compare("demo", before, after)
	cloud := base.azure.Fork(t)
	dir := testenv.WriteFiles(t, map[string]string{"main.tf.json": string(terraform.Module(after)), "terraform.tfstate": string(base.state)})
	run := cloud.Run(t, dir, "apply", "-auto-approve")
	refuses := slices.ContainsFunc(v.Findings, func(f *verdict.Finding) bool { return f.Severity == diag.Error })
	failed := len(run.Errors) > 0
	switch {
	case failed && len(v.Findings) == 0:
		t.Errorf("there is no finding, and the apply fails: %s", run.Errors)
	case !failed && refuses:
		t.Error("there is an error, and the apply passes")
	case !failed:
		if next := cloud.Run(t, dir, "plan"); len(next.Steps)+len(next.Errors) > 0 {
			t.Errorf("the next plan is not empty: %v", next)
		}
	}
	if failed && len(cloud.Requests()) == 0 {
		t.Logf("the plan fails: %.100s", run.Errors[0])
		return
	}

	said := listChanges(v)
	ids := idsIn(t, base.state)
	for _, step := range run.Steps {
		change := changeFor(step, before, after)
		i := slices.Index(said, change)
		id := ids[step.Address]
		switch {
		case change == "":
		case i >= 0:
			said = slices.Delete(said, i, i+1)
		case step.Action != "update" || !reflect.DeepEqual(base.azure.Stored(id), cloud.Stored(id)):
			t.Errorf("Terraform plans to %s %s, and diff lacks %q", step.Action, step.Address, change)
		default:
			t.Logf("the update of %s changes nothing", step.Address)
		}
	}
	if len(said) > 0 {
		t.Errorf("Terraform does not plan %q, but %v", said, run.Steps)
	}
}

// listChanges spells each change as changeFor does.
func listChanges(v verdict.Verdict) []string {
	var changes []string
	for _, c := range v.Changes {
		subject := c.Kind
		if c.Kind == verdict.KindPool {
			subject += " " + c.Name
		}
		// The initial pool has only resources that update it. They are made anew with the cluster, and deleting one deletes nothing.
		action := c.Action
		if c.Kind == verdict.KindPool && action == plan.Orphan {
			action = plan.Delete
		}
		changes = append(changes, string(action)+" "+subject)
	}
	return changes
}

// changeFor returns a step as "action kind", with a pool's name. It is "" for a step that concerns only the state.
func changeFor(step standin.Step, before, after *azure.Cluster) string {
	_, name, _ := strings.Cut(step.Address, ".")
	pool, isPool := strings.CutPrefix(name, "pool_")
	action := strings.Replace(step.Action, "remove", string(plan.Orphan), 1)
	switch {
	case strings.HasPrefix(step.Address, "terraform_data.") || strings.HasPrefix(name, "prune_"):
		return ""
	case isPool:
		return action + " Pool " + pool
	case step.Address == terraform.ClusterAddress:
		return action + " Cluster"
	}
	others := append(terraform.Others(before), terraform.Others(after)...)
	i := slices.IndexFunc(others, func(r terraform.Resource) bool { return r.Address == step.Address })
	return action + " " + others[i].Type
}

// idsIn returns the ID in Azure of each address of a state.
func idsIn(t *testing.T, data []byte) map[string]string {
	var state struct {
		Resources []struct {
			Type, Name string
			Instances  []struct{ Attributes struct{ ID string } }
		}
	}
	if err := json.Unmarshal(data, &state); err != nil {
		t.Fatal(err)
	}
	ids := map[string]string{}
	for _, r := range state.Resources {
		ids[r.Type+"."+r.Name] = r.Instances[0].Attributes.ID
	}
	return ids
}
