package standin

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/slipway/slipway/internal/testing/testenv"
)

// Provider returns the folder that holds terraform-provider-azapi, which
// SLIPWAY_TEST_AZAPI names, and skips the test where that is not set.
func Provider(t testing.TB) string {
	t.Helper()
	dir := os.Getenv("SLIPWAY_TEST_AZAPI")
	if dir == "" {
		t.Skip("SLIPWAY_TEST_AZAPI is not set")
	}
	return dir
}

// Tofu prepares OpenTofu to run in a module's folder against the stand-in. It needs no init.
func (a *Azure) Tofu(t testing.TB, dir string, args ...string) *exec.Cmd {
	t.Helper()
	settings := testenv.WriteFiles(t, map[string]string{
		"cert.pem": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: a.server.Certificate().Raw})),
		"tofurc":   fmt.Sprintf("provider_installation {\n  dev_overrides { \"Azure/azapi\" = %q }\n}\n", Provider(t)),
	})
	cmd := testenv.Command(t, "", "tofu", args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Env,
		"CHECKPOINT_DISABLE=1", "TF_IN_AUTOMATION=1", "TF_INPUT=0", "TF_CLI_ARGS=-no-color",
		"TF_CLI_CONFIG_FILE="+filepath.Join(settings, "tofurc"),
		"SSL_CERT_FILE="+filepath.Join(settings, "cert.pem"),
		// A request for any other host ends at the stand-in, which is no proxy.
		"HTTP_PROXY="+a.server.URL, "HTTPS_PROXY="+a.server.URL,
		"ARM_USE_MSI=false", "ARM_USE_CLI=false", "ARM_USE_OIDC=false", "ARM_USE_AKS_WORKLOAD_IDENTITY=false",
		"ARM_ENABLE_PREFLIGHT=false", "ARM_SKIP_PROVIDER_REGISTRATION=true", "ARM_DISABLE_INSTANCE_DISCOVERY=true",
		"ARM_ENVIRONMENT=custom",
		"ARM_ACTIVE_DIRECTORY_AUTHORITY_HOST="+a.server.URL+"/",
		"ARM_RESOURCE_MANAGER_ENDPOINT="+a.server.URL+"/",
		"ARM_RESOURCE_MANAGER_AUDIENCE="+a.server.URL,
		"ARM_SUBSCRIPTION_ID="+path.Base(Subscription), "ARM_TENANT_ID="+tenant,
		"ARM_CLIENT_ID=22222222-2222-2222-2222-222222222222", "ARM_CLIENT_SECRET=not-a-secret")
	return cmd
}

// Step is what Terraform plans for one resource.
type Step struct {
	// Action is create, update, replace, delete, remove or import.
	Action, Address string
}

// Run is the outcome of a plan or an apply.
type Run struct {
	Steps []Step
	// Errors is empty if it passed.
	Errors []string
}

// Run runs tofu plan or tofu apply, and reads what it planned.
func (a *Azure) Run(t testing.TB, dir string, args ...string) Run {
	t.Helper()
	out, err := a.Tofu(t, dir, append(args, "-json")...).Output()
	var run Run
	for line := range strings.Lines(string(out)) {
		var event struct {
			Type       string
			Diagnostic struct{ Severity, Summary, Detail string }
			Change     struct {
				Action   string
				Resource struct{ Addr string }
			}
		}
		if err := json.Unmarshal([]byte(line), &event); err != nil {
			t.Fatalf("tofu prints %q", line)
		}
		switch {
		case event.Type == "planned_change" && event.Change.Action != "read":
			run.Steps = append(run.Steps, Step{Action: event.Change.Action, Address: event.Change.Resource.Addr})
		case event.Diagnostic.Severity == "error":
			run.Errors = append(run.Errors, event.Diagnostic.Summary+": "+event.Diagnostic.Detail)
		}
	}
	if err != nil && len(run.Errors) == 0 {
		t.Fatalf("tofu %v: %v", args, err)
	}
	return run
}

// Settle applies a module, and fails the test unless that passes and leaves nothing to plan. It returns what the apply planned.
func (a *Azure) Settle(t testing.TB, dir string, args ...string) []Step {
	t.Helper()
	applied := a.Run(t, dir, append([]string{"apply", "-auto-approve"}, args...)...)
	if len(applied.Errors) > 0 {
		t.Fatalf("the apply fails: %s", applied.Errors)
	}
	if next := a.Run(t, dir, append([]string{"plan"}, args...)...); len(next.Steps)+len(next.Errors) > 0 {
		t.Fatalf("the next plan is not empty: %v", next)
	}
	return applied.Steps
}
