package admission

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/kube/pods"
)

// podContent returns a pod as its controller and the server's default plugins leave it.
func podContent(o *kube.Object, admitted *pods.Pod) content {
	pod := admitted.DeepCopy()
	pod.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"}
	pod.Namespace = o.Namespace
	unsettled := slices.Concat(unknownFields(admitted.Template, false), setByServer(o), []string{"priority", "preemptionPolicy", "overhead", "tolerations"})
	if o.Kind != "Pod" {
		unsettled = append(unsettled, "generateName", "ownerReferences", "metadata.name", "request.name", "hostname", "subdomain",
			"pod-template-hash", "controller-revision-hash", "job-name", "pod-name", "pod-index")
	}
	if o.Kind == "DaemonSet" {
		unsettled = append(unsettled, "affinity")
	}
	if pod.Spec.PriorityClassName == "" {
		unsettled = append(unsettled, "priorityClassName")
	}
	if pod.Spec.ServiceAccountName != "" && len(pod.Spec.ImagePullSecrets) == 0 {
		unsettled = append(unsettled, "imagePullSecrets")
	}
	if pod.Spec.RuntimeClassName != nil {
		unsettled = append(unsettled, "nodeSelector")
	}
	for _, claim := range o.Defaulted.Get("spec", "volumeClaimTemplates").Elements() {
		name := claim.Get("metadata", "name").Str()
		source := corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: name + "-" + o.Name + "-0"}}
		pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: name, VolumeSource: source})
	}
	// A ServiceAccount of the pod's own may turn the token off, and its volume with it.
	if pod.Spec.ServiceAccountName != "" && pod.Spec.AutomountServiceAccountToken == nil {
		unsettled = append(unsettled, "projected")
	}
	pod.Spec.EnableServiceLinks = cmp.Or(pod.Spec.EnableServiceLinks, new(true))
	addAccount(&pod.Spec)
	return content{object: unstructuredOf(pod), unsettled: unsettled}
}

// addAccount does what the plugin ServiceAccount does, and gives ports of the host's network their hostPort.
func addAccount(spec *corev1.PodSpec) {
	const volume = "kube-api-access"
	spec.ServiceAccountName = cmp.Or(spec.ServiceAccountName, "default")
	spec.DeprecatedServiceAccount = spec.ServiceAccountName
	mountsToken := spec.AutomountServiceAccountToken == nil || *spec.AutomountServiceAccountToken
	if mountsToken {
		token := corev1.VolumeProjection{ServiceAccountToken: &corev1.ServiceAccountTokenProjection{Path: "token"}}
		source := corev1.VolumeSource{Projected: &corev1.ProjectedVolumeSource{Sources: []corev1.VolumeProjection{token}}}
		spec.Volumes = append(spec.Volumes, corev1.Volume{Name: volume, VolumeSource: source})
	}
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			c := &containers[i]
			if mountsToken {
				c.VolumeMounts = append(c.VolumeMounts, corev1.VolumeMount{Name: volume, ReadOnly: true, MountPath: "/var/run/secrets/kubernetes.io/serviceaccount"})
			}
			for j := range c.Ports {
				if spec.HostNetwork {
					c.Ports[j].HostPort = c.Ports[j].ContainerPort
				}
			}
		}
	}
}
