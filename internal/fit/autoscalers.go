package fit

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// checkAutoscalers checks that each autoscaler has its target to itself, and can work out its metrics.
func (x *index) checkAutoscalers() {
	scalerOf := map[objectKey]member{}
	for _, scaler := range slices.Concat(x.each("HorizontalPodAutoscaler"), x.eachOf("keda.sh", "ScaledObject")) {
		ref := scaler.spec().Get("scaleTargetRef")
		key := objectKey{cmp.Or(ref.Get("kind").Str(), "Deployment"), scaler.Namespace, ref.Get("name").Str()}
		if ref.HasUnknown() || key.name == "" {
			continue
		}
		other, taken := scalerOf[key]
		isHandedOver := scaler.annotations().Get("scaledobject.keda.sh/transfer-hpa-ownership") != nil
		if taken && other.key() != scaler.key() && x.together(other, scaler) && !isHandedOver {
			x.log.Warn(code.Autoscaler, ref.At("name"), "%s and %s both scale %s %s, so neither works", other, scaler, key.kind, key.name).
				Note(other.spec().At("scaleTargetRef"), "the other aims at it here").Hint("keep one, with all the metrics")
		}
		scalerOf[key] = scaler
		if target, found := x.find(key.kind, key.namespace, key.name); found {
			for _, metric := range utilizations(scaler) {
				x.checkRequested(scaler, metric, target)
			}
		}
	}
}

// utilization is a metric that is a share of a request.
type utilization struct {
	resource corev1.ResourceName
	// container is nil for a metric of the whole pod.
	container *tree.Node
	at        tree.Pos
}

func utilizations(scaler member) []utilization {
	spec := scaler.spec()
	var found []utilization
	add := func(name, container *tree.Node) {
		if name.Is(tree.String) && !container.Is(tree.Unknown) {
			found = append(found, utilization{corev1.ResourceName(name.Text), container, name.Pos})
		}
	}
	for _, metric := range spec.Get("metrics").Elements() {
		source := cmp.Or(metric.Get("resource"), metric.Get("containerResource"))
		if source.Get("target", "averageUtilization").IsSet() && !source.Get("target", "averageValue").IsSet() {
			add(source.Get("name"), source.Get("container"))
		}
	}
	for _, trigger := range spec.Get("triggers").Elements() {
		if kind := trigger.Get("type").Str(); (kind == "cpu" || kind == "memory") && trigger.Get("metricType").Str() == "Utilization" {
			add(trigger.Get("type"), trigger.Get("metadata", "containerName"))
		}
	}
	if scaler.APIVersion == "autoscaling/v1" && !scaler.annotations().HasUnknown() && scaler.annotations().Get("autoscaling.alpha.kubernetes.io/metrics") == nil {
		found = append(found, utilization{resource: corev1.ResourceCPU, at: spec.At("targetCPUUtilizationPercentage")})
	}
	return found
}

func (x *index) checkRequested(scaler member, metric utilization, target member) {
	pod := x.pods.Pod(target.Object)
	if pod == nil || pod.Spec.Resources != nil && metric.container == nil || x.pods.Resizer(target.Object) != nil || x.mayHaveOther("LimitRange") {
		return
	}
	var names []string
	for i, container := range pod.Containers() {
		isRunning := i >= len(pod.Spec.InitContainers) || container.RestartPolicy != nil
		names = append(names, container.Name)
		_, requested := container.Resources.Requests[metric.resource]
		if isRunning && !requested && (metric.container == nil || metric.container.Str() == container.Name) {
			x.log.Warn(code.Autoscaler, metric.at, "%s scales on the utilization of %s, which container %s of %s does not request, so it cannot work that out",
				scaler, metric.resource, container.Name, target).
				Note(container.Node.At("resources"), "the container is here").Hint("set resources.requests.%s, or target an averageValue", metric.resource)
			return
		}
	}
	// A webhook may add the container.
	if metric.container != nil && !slices.Contains(names, metric.container.Str()) {
		x.log.Warn(code.Autoscaler, metric.container.Pos, "%s scales on the container %s, which %s does not have", scaler, metric.container.Str(), target).
			Hint("%s", suggest.Hint(metric.container.Str(), names))
	}
}
