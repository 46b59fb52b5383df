package admission_test

import (
	"flag"
	"testing"

	"github.com/slipway/slipway/internal/kube/admission"
	"github.com/slipway/slipway/internal/kube/pods"
	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/testing/kubetest"
)

var update = flag.Bool("update", false, "rewrite the expected findings")

func TestCases(t *testing.T) {
	kubetest.RunCases(t, "testdata/cases.txtar", *update, func(t *testing.T, c kubetest.Case) string {
		log := report.New()
		objects := kubetest.Valid(t, c.Documents...)
		_, unchecked := c.Settings["unchecked"]
		admission.Check(admission.Input{Objects: objects, Pods: pods.New(objects, version.Assumed()), Unchecked: unchecked}, log)
		return kubetest.Findings(log)
	})
}
