package terraform

import (
	"strings"
	"testing"

	"github.com/slipway/slipway/internal/platform/azure/azuretest"
	"github.com/slipway/slipway/internal/testing/standin"
	"github.com/slipway/slipway/internal/testing/testenv"
)

const sharedGroup = standin.Subscription + "/resourceGroups/shared"

func writeModule(t *testing.T, module string) string {
	return testenv.WriteFiles(t, map[string]string{"main.tf.json": module})
}

func wholeVariables() []string {
	return []string{"-var", "vault_id=" + sharedGroup + "/providers/Microsoft.KeyVault/vaults/v", "-var", "auditors=99999999-0000-0000-0000-000000000000"}
}

// The stand-in refuses a cluster whose identity has no role on its network yet, and two subnets at once.
func TestTheProviderAppliesAWholeCluster(t *testing.T) {
	standin.Provider(t)
	t.Parallel()
	const own = sharedGroup + "/providers/Microsoft.ManagedIdentity/userAssignedIdentities/own"
	for name, identity := range map[string]string{"made": "null", "own": "{type: UserAssigned, userAssignedIdentityIds: [" + own + "]}"} {
		t.Run(name, func(t *testing.T) {
			azure := standin.Start(t)
			azure.Put(t, sharedGroup, `{"location": "westeurope"}`)
			azure.Put(t, own, `{"location": "westeurope"}`)
			block := "protect: false\n" + strings.Replace(azuretest.Whole, "identity: null", "identity: "+identity, 1)
			dir := writeModule(t, string(Module(azuretest.MustCompile(t, block))))
			testenv.Output(t, azure.Tofu(t, dir, "validate"))
			azure.Settle(t, dir, wholeVariables()...)
			if run := azure.Run(t, dir, append([]string{"destroy", "-auto-approve"}, wholeVariables()...)...); len(run.Errors) > 0 {
				t.Errorf("destroy fails: %s", run.Errors)
			}
		})
	}
}

func TestTheProviderNeedsTheLocks(t *testing.T) {
	standin.Provider(t)
	t.Parallel()
	unlocked := strings.ReplaceAll(string(Module(azuretest.MustCompile(t, azuretest.Whole))), `"locks":`, `"//":`)
	run := standin.Start(t).Run(t, writeModule(t, unlocked), append([]string{"apply", "-auto-approve"}, wholeVariables()...)...)
	if !strings.Contains(strings.Join(run.Errors, "\n"), "AnotherOperationInProgress") {
		t.Errorf("without locks, the apply gives %q", run.Errors)
	}
}
