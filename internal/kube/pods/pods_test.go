package pods_test

import (
	"fmt"
	"testing"

	"github.com/slipway/slipway/internal/kube/pods"
	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/testing/kubetest"
)

func TestWhatAWorkloadComesTo(t *testing.T) {
	const (
		limitRange = "{apiVersion: v1, kind: LimitRange, metadata: {name: r}, spec: {limits: [{type: Container, defaultRequest: {cpu: 50m}}]}}"
		scaler     = "{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: a}, spec: {minReplicas: 2, maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: %s}}}"
	)
	for _, c := range []struct {
		spec, pod, resources string
		others               []string
		want                 string
	}{
		{"replicas: 3", "", "limits: {cpu: 2}", nil, "cpu 2, 3 to 3, surges true"},
		{"replicas: 4", "", "", []string{limitRange}, "cpu 50m, 4 to 4, surges false"},
		{"strategy: {type: Recreate}", "resources: {limits: {cpu: 3}}", "", nil, "cpu 3, 1 to 1, surges false"},
		{"replicas: 7", "", "", []string{fmt.Sprintf(scaler, "web")}, "cpu 0, 2 to 9, surges true"},
		{"replicas: 7", "", "", []string{fmt.Sprintf(scaler, "UNKNOWN")}, "cpu 0, 0 to 0, surges false"},
	} {
		deployment := fmt.Sprintf("{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {a: b}}, %s, "+
			"template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a, resources: {%s}}], %s}}}}", c.spec, c.resources, c.pod)
		objects := kubetest.Valid(t, append([]string{deployment}, c.others...)...)
		set := pods.New(objects, version.Assumed())
		replicas := set.Replicas(objects[0])
		got := fmt.Sprintf("cpu %s, %d to %d, surges %t", set.Pod(objects[0]).Requests.Cpu(), replicas.Least, replicas.Most, pods.MustSurge(objects[0], replicas.Least))
		if got != c.want {
			t.Errorf("%s\ngot %s, want %s", deployment, got, c.want)
		}
	}
}
