package fit_test

import "testing"

func claim(spec string) string {
	return object("v1", "PersistentVolumeClaim", "name: data", "spec: {resources: {requests: {storage: 4Gi}}, "+spec+"}")
}

func storageClass(fields string) string {
	return object("storage.k8s.io/v1", "StorageClass", "name: fast", fields)
}

func TestStorage(t *testing.T) {
	const (
		once      = "accessModes: [ReadWriteOnce], "
		shared    = "accessModes: [ReadWriteMany], storageClassName: fast, "
		missing   = "[fit/storage-class] PersistentVolumeClaim data asks for the storage class manual, which is missing from the cluster"
		noDefault = "error[fit/storage-class] PersistentVolumeClaim data names no storage class, and there is no default class in the cluster"
		notShared = "error[fit/access-mode] PersistentVolumeClaim data asks for ReadWriteMany, but the class fast makes block disks, which one node mounts at a time"
		openEBS   = "config: {spec: {extensions: {storage: {type: openebs_local_storage, create_default_storage_class: true}}}}"
	)
	ebs := func(parameters string) string {
		return storageClass("provisioner: ebs.csi.aws.com, parameters: {" + parameters + "}")
	}
	runChecks(t, []checkCase{
		{"the platform's class", with(claim(once + "storageClassName: gp2")), ""},
		{"a missing class", with(claim(once + "storageClassName: manual")), "error" + missing},
		{"an unknown class", with(claim(once + "storageClassName: UNKNOWN")), ""},
		{"no class at all", with(claim(once + "storageClassName: ''")),
			`warning[fit/volume] no volume is made for PersistentVolumeClaim data, and no PersistentVolume has its class, ""`},
		{"a volume by selector", with(claim(once + "storageClassName: manual, selector: {matchLabels: {a: b}}")), "warning" + missing},
		{"a volume from elsewhere", with(claim(once + "storageClassName: manual")).providing("PersistentVolume/a"), "warning" + missing},

		{"gp2 is the default in 1.29", onEKS("kubernetesVersion: 1.29", claim(once)), ""},
		{"and not in 1.30", onEKS("kubernetesVersion: 1.30", claim(once)), noDefault},
		{"k0s 1.30 bundles OpenEBS", onMetal("k0s: {version: v1.30.1+k0s.0, "+openEBS+"}", claim(once)), ""},
		{"and 1.31 does not", onMetal("k0s: {version: v1.31.1+k0s.0, "+openEBS+"}", claim(once)), noDefault},

		{"a shared file system on io2", with(ebs("type: io2"), claim(shared)), notShared},
		{"a shared device on gp3", with(ebs("type: gp3"), claim(shared+"volumeMode: Block")), notShared},
		{"a shared device on io2", with(ebs("Type: io2"), claim(shared+"volumeMode: Block")), ""},
		{"a type from an attributes class", with(ebs(""), claim(shared+"volumeMode: Block, volumeAttributesClassName: a")).providing("VolumeAttributesClass/a"), ""},

		{"another cloud's driver", with(storageClass("provisioner: file.csi.azure.com")),
			"error[fit/wrong-cloud] StorageClass fast uses the provisioner file.csi.azure.com, which does not run on EKS, the platform of the cluster"},
		{"the same, installed", with(storageClass("provisioner: file.csi.azure.com")).providing("CSIDriver/file.csi.azure.com"), ""},
		{"a cloud's driver on metal", onMetal("{}", ebs("")), ""},
	})
}

func TestIngressClasses(t *testing.T) {
	const missing = "[fit/ingress-class] Ingress web asks for the ingress class edge, which is missing from the cluster"
	ingress := func(metadata, spec string) string {
		return object("networking.k8s.io/v1", "Ingress", "name: web, "+metadata, "spec: {rules: [{host: a.example}], "+spec+"}")
	}
	class := func(metadata string) string {
		return object("networking.k8s.io/v1", "IngressClass", "name: edge, "+metadata, "spec: {controller: example.com/a}")
	}
	runChecks(t, []checkCase{
		{"present", with(ingress("", "ingressClassName: edge"), class("")), ""},
		{"provided", with(ingress("", "ingressClassName: edge")).providing("IngressClass/edge"), ""},
		{"missing", with(ingress("", "ingressClassName: edge")), "error" + missing},
		{"missing, by annotation", with(ingress("annotations: {kubernetes.io/ingress.class: edge}", "")), "warning" + missing},
		{"the default", with(ingress("", ""), class("annotations: {ingressclass.kubernetes.io/is-default-class: 'true'}")), ""},
		{"no default", with(ingress("", ""), class("")), "warning[fit/ingress-class] Ingress web names no ingress class, and there is no default class in the cluster"},
	})
}
