package awsrules_test

import (
	"strings"
	"testing"

	"github.com/slipway/slipway/internal/platform/aws/awsrules"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/testing/charttest"
)

// The verdicts are model-labelled, from the controllers' source.
type ruleCase struct {
	objects string
	// want is the findings. ALB/ and EKS/ stand for the annotations' prefixes, here and in objects.
	want string
}

func run(t *testing.T, cases []ruleCase) {
	t.Helper()
	prefixes := strings.NewReplacer("ALB/", awsrules.ALBPrefix, "EKS/", awsrules.IRSAPrefix)
	for _, c := range cases {
		log := report.New()
		objects := charttest.Chart{Objects: prefixes.Replace(c.objects)}.Compile(t, log).Defaults.Objects
		awsrules.Check(objects, true, log)
		charttest.Expect(t, c.objects, charttest.Findings(log), prefixes.Replace(c.want))
	}
}

func class(provisioner, parameters string) string {
	return "--- {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: a}, provisioner: " + provisioner +
		", parameters: {" + parameters + "}}\n"
}

func ebs(parameters string) string { return class(awsrules.EBS, parameters) }

func efs(parameters string) string {
	return class(awsrules.EFS, "provisioningMode: efs-ap, directoryPerms: '700', "+parameters)
}

func account(annotations string) string {
	return "--- {apiVersion: v1, kind: ServiceAccount, metadata: {name: a, annotations: {" + annotations + "}}}\n"
}

// ingressOf returns an Ingress whose backend is the Service web. class may be null.
func ingressOf(class, name, annotations string) string {
	return "--- {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: " + name + ", annotations: {" + annotations + "}}, " +
		"spec: {ingressClassName: " + class + ", rules: [{host: a.example, http: {paths: " +
		"[{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}}]}}\n"
}

func ingress(annotations string) string { return ingressOf("alb", "a", annotations) }

// group returns two Ingresses of one group.
func group(first, second string) string {
	return ingressOf("alb", "a", "ALB/group.name: g, "+first) + ingressOf("alb", "b", "ALB/group.name: g, "+second)
}

func service(serviceType, annotations string) string {
	return "--- {apiVersion: v1, kind: Service, metadata: {name: web, annotations: {" + annotations + "}}, " +
		"spec: {type: " + serviceType + ", ports: [{port: 80}]}}\n"
}

func TestEBS(t *testing.T) {
	run(t, []ruleCase{
		{ebs(""), ""},
		{ebs("Type: io2, IOPS: '100', tagSpecification_1: 'a={{ .PVCName }}'"), ""},
		{ebs("iops: '8000', throughput: '2000'"), ""},
		{ebs("iosp: '100'"), "error[aws/unknown-key] the EBS driver refuses the parameter iosp"},
		{ebs("iops: many"), `error[aws/ebs] iops takes a whole number, not "many"`},
		{ebs("type: io1, iops: '99'"), "error[aws/ebs] io1 takes 100 to 64000 IOPS, not 99"},
		{ebs("type: io2"), "error[aws/ebs] a volume of type io2 needs iops or iopsPerGB"},
		{ebs("type: st1, iops: '100'"), "error[aws/ebs] a volume of type st1 takes no iops"},
		{ebs("iops: '3000', iopsPerGB: '1'"), "error[aws/ebs] iops and iopsPerGB cannot both be set"},
		{ebs("throughput: '751'"), "error[aws/ebs] a throughput of 751 MiB/s needs 3004 IOPS, but the class has 3000, which allows 750"},
		{ebs("iopsPerGB: '501'"), "warning[aws/ebs] gp3 takes at most 500 IOPS for each GiB, so the driver silently lowers 501"},
		{ebs("ext4ClusterSize: '16384'"), `error[aws/ebs] ext4ClusterSize needs ext4BigAlloc: "true"`},
		{ebs("csi.storage.k8s.io/fstype: xfs, bytesPerInode: '1024'"), "error[aws/ebs] bytesPerInode does not apply to the file system xfs"},
		{ebs("type: io2, iopsPerGB: '40', AllowAutoIOPSIncreaseOnModify: 'true'"), ""},
		{ebs("type: GP2, iops: '0', iopsPerGB: '0', throughput: '0', volumeInitializationRate: '0'"), ""},
		{ebs("type: '', iops: '0', iopsPerGB: '10', encrypted: '', csi.storage.k8s.io/fstype: ''"), ""},
		{ebs("csi.storage.k8s.io/fstype: XFS, bytesPerInode: '', ext4ClusterSize: '', ext4BigAlloc: 'False'"), ""},
		{ebs("type: io2, iops: '0'"), "error[aws/ebs] a volume of type io2 needs iops or iopsPerGB"},
		{ebs("type: gp2, iops: ''"), `error[aws/ebs] iops takes a whole number, not ""`},
		{ebs("iops: '1000'"), "warning[aws/ebs] gp3 has at least 3000 IOPS, so EC2 may raise 1000 or refuse it"},
		{ebs("type: gp4"), `error[aws/ebs] type takes gp2, gp3, io1, io2, sc1, st1 or standard, not "gp4"`},
		{ebs("type: sbg1"), `warning[aws/ebs] EC2 is not known to have the volume type "sbg1"`},
		{ebs("csi.storage.k8s.io/fstype: ext2"), "error[aws/ebs] current versions of the EBS driver refuse to mount ext2"},
		{ebs("outpostArn: a"), "error[aws/unknown-key] the EBS driver refuses the parameter outpostArn"},
		{class(awsrules.EBSAutoMode, "tiering: cold"), "warning[aws/unknown-key] EKS Auto Mode is not known to take the parameter tiering"},
		{class(awsrules.EBSAutoMode, "encrypt: 'true'"), "error[aws/unknown-key] the EBS driver refuses the parameter encrypt"},
		{class("ebs.csi.aws.co", ""), "warning[aws/unknown-key] no AWS driver is called ebs.csi.aws.co"},
		{class("fsx.csi.aws.com", ""), ""},
	})
}

func TestEBSWithAttributesClasses(t *testing.T) {
	attributes := func(parameters string) string {
		return "--- {apiVersion: storage.k8s.io/v1, kind: VolumeAttributesClass, metadata: {name: quick}, driverName: " + awsrules.EBS +
			", parameters: {" + parameters + "}}\n"
	}
	spec := func(attributesClass string) string {
		return "spec: {storageClassName: a, volumeAttributesClassName: " + attributesClass +
			", accessModes: [ReadWriteOnce], resources: {requests: {storage: 9Gi}}}"
	}
	claim := func(attributesClass string) string {
		return "--- {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: c}, " + spec(attributesClass) + "}\n"
	}
	pod := "--- {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: c, image: i}], " +
		"volumes: [{name: v, ephemeral: {volumeClaimTemplate: {" + spec("quick") + "}}}]}}\n"
	const needsIOPS = "[aws/ebs] a volume of type io2 needs iops or iopsPerGB"
	run(t, []ruleCase{
		{ebs("type: io2") + attributes("iops: '4000'") + claim("quick"), ""},
		{ebs("type: io2") + attributes("iops: '4000'") + pod, ""},
		{ebs("Type: st1, iops: '4000'") + attributes("type: gp3") + claim("quick"), ""},
		{ebs("throughput: '1000'") + attributes("iops: '4000'") + claim("quick"), ""},
		{ebs("type: io2") + attributes("iops: '4000'") + claim("null"), "error" + needsIOPS},
		{ebs("type: io2") + attributes("iops: '4000'"), "warning" + needsIOPS},
		{ebs("type: io2") + claim("elsewhere"), "warning" + needsIOPS},
		{ebs("type: io2") + attributes("tagSpecification_1: a=b") + claim("quick"), "warning" + needsIOPS},
		{ebs("iops: many") + attributes("iops: '4000'") + claim("quick"), `error[aws/ebs] iops takes a whole number, not "many"`},
	})
}

func TestEFS(t *testing.T) {
	const id = "fileSystemId: fs-01234567, "
	run(t, []ruleCase{
		{class(awsrules.EFS, ""), ""},
		{efs(id + "gidRangeStart: '1', gidRangeEnd: '2', subPathPattern: '${.PVC.namespace}/${.PV.name}'"), ""},
		{efs(""), "error[aws/efs] an EFS class with parameters needs fileSystemId"},
		{efs(id + "fileSystemIdSecretRef: a/b/c"), "error[aws/efs] an EFS class takes only one of fileSystemId and fileSystemIdSecretRef"},
		{efs("fileSystemIdConfigRef: a/b"), `error[aws/efs] fileSystemIdConfigRef takes namespace/name/key, not "a/b"`},
		{class(awsrules.EFS, "fileSystemId: ''"), ""},
		{class(awsrules.EFS, "team: web"), "warning[aws/unknown-key] the EFS driver ignores the parameter team"},
		{efs("fileSystemId: ' fs-01234567 ', fileSystemIdConfigRef: '', fileSystemIdSecretRef: ' '"), ""},
		{efs("fileSystemId: '', fileSystemIdConfigRef: a/b/c"), ""},
		{efs("fileSystemId: ' '"), "error[aws/efs] an EFS class with parameters needs fileSystemId"},
		{efs("fileSystemIdConfigRef: '', fileSystemIdSecretRef: a/b/c"),
			"warning[aws/efs] the driver tries this empty reference before fileSystemIdSecretRef, and fails"},
		{efs(id + "basePath: ./a/./b/c/d, ensureUniqueDirectory: 'False', subPathPattern: " + strings.Repeat("a", 70)), ""},
		{efs(id + "enableTagging: 'no'"), `error[aws/efs] enableTagging takes true or false, not "no"`},
		{efs(id + "subPathPattern: '{.PVC.name}'"), `error[aws/efs] subPathPattern "{.PVC.name}" has a variable that the driver does not know`},
		{class(awsrules.EFS, id+"provisioningMode: s3files-ap, directoryPerms: '700', reuseAccessPoint: 'false'"),
			"error[aws/efs] reuseAccessPoint works only with provisioningMode efs-ap"},
		{efs(id + "gidRangeEnd: '2'"), "error[aws/efs] gidRangeEnd needs gidRangeStart"},
		{efs(id + "basePath: " + strings.Repeat("a", 59)), "error[aws/efs] a volume's path would have at least 101 characters, and EFS takes 100"},
	})
}

func TestIRSA(t *testing.T) {
	run(t, []ruleCase{
		{account("EKS/role-arn: 'arn:aws-us-gov:iam::123456789012:role/teams/web'"), ""},
		{account("EKS/role-arn: ''"), "warning[aws/irsa] the role's ARN is empty, so pods get no IAM role"},
		{account("EKS/role-arn: 'arn:aws:iam::1:role/a'"),
			`error[aws/irsa] "arn:aws:iam::1:role/a" is not the ARN of an IAM role: the account must be 12 digits`},
		{account("EKS/token-expiration: 1h"), `warning[aws/irsa] the webhook ignores token-expiration "1h": it takes a number of seconds`},
		{account("EKS/role_arn: a"), "warning[aws/unknown-key] the pod identity webhook ignores the annotation EKS/role_arn"},
	})
}

func TestALB(t *testing.T) {
	run(t, []ruleCase{
		{ingress(`ALB/listen-ports: '[{"HTTP":80},{"HTTPS":443}]', ALB/ssl-redirect: '443'`), ""},
		{ingress("ALB/scheme: public"), `error[aws/alb] scheme takes internal or internet-facing, not "public"`},
		{ingressOf("other", "a", "ALB/scheme: public"), `warning[aws/alb] scheme takes internal or internet-facing, not "public"`},
		{ingressOf("nginx", "a", "ALB/scheme: public"), ""},
		{ingress("ALB/healthcheck-interval-seconds: '5', ALB/healthcheck-timeout-seconds: '5'"),
			"error[aws/alb] the health check's timeout of 5 seconds must be below its interval of 5"},
		{ingress(`ALB/listen-ports: '[{"TCP":80}]'`), `error[aws/alb-listener] a listener's protocol is HTTP or HTTPS, not "TCP"`},
		{ingress("ALB/ssl-redirect: '443'"), "error[aws/alb-listener] ssl-redirect sends requests to port 443, where there is no HTTPS listener"},
		{ingress("ALB/target-type: instance") + service("NodePort", ""), ""},
		{ingress("ALB/target-type: instance") + service("ClusterIP", "ALB/target-type: ip"), ""},
		{ingress("ALB/target-type: instance") + service("null", ""),
			"error[aws/alb-target-type] the target type instance needs a NodePort or LoadBalancer Service, but web is a ClusterIP"},
		{ingress(`ALB/listen-ports: '[{"HTTP":80},{"HTTP":80}]', ALB/dry-run-plan: a`), ""},
		{ingress(`ALB/listen-ports: '[{"HTTP":80},{"HTTPS":80}]'`),
			"warning[aws/alb-listener] listen-ports has port 80 for both HTTP and HTTPS, and the controller keeps only one"},
		{ingress("ALB/create-acm-cert: 'true', ALB/ssl-redirect: '443'"), ""},
		{ingress("ALB/certificate-arn: a"), `error[aws/alb] "a" is not the ARN of a certificate`},
		{ingress(`ALB/certificate-arn: a, ALB/listen-ports: '[{"HTTP":80}]'`), `warning[aws/alb] "a" is not the ARN of a certificate`},
		{ingress("ALB/conditions.web: '['"), "error[aws/alb] conditions.web is not valid JSON"},
		{ingress("ALB/actions.unused: '['"), "warning[aws/alb] actions.unused is not valid JSON"},
		{ingress("ALB/wafv2-acl-arn: old, ALB/wafv2-acl-name: new"), ""},
		{ingress(`ALB/tags: 'a=1\,2, b'`), `error[aws/alb] tags takes key=value pairs with commas between, and "b" is not one`},
		{ingress("ALB/backend-protocol: TCP") + service("NodePort", "ALB/backend-protocol: HTTP"), ""},
		{group("ALB/tags: 'a = 1, b=1, b=2'", "ALB/tags: 'a=1,b=2'"), ""},
		{group("ALB/inbound-cidrs: '10.0.0.0/8, 10.0.0.0/8'", "ALB/inbound-cidrs: 10.0.0.0/8"), ""},
		{group("ALB/security-groups: 'a,b'", "ALB/security-groups: 'b,a'"),
			"error[aws/alb-group] Ingresses of the group g disagree on security-groups: b,a here, and a,b in a"},
		{group("ALB/subnets: 'a,b'", "ALB/subnets: 'b, a'"), ""},
		{group("ALB/tags: a=1", "ALB/tags: a=2"), "error[aws/alb-group] Ingresses of the group g disagree on tags a: 2 here, and 1 in a"},
	})
}

func TestALBClasses(t *testing.T) {
	class := func(name, controller, more string) string {
		return "--- {apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: " + name +
			", annotations: {ingressclass.kubernetes.io/is-default-class: 'true'}}, spec: {controller: " + controller + ", " + more + "}}\n"
	}
	withParams := class("alb", "ingress.k8s.aws/alb", "parameters: {apiGroup: elbv2.k8s.aws, kind: IngressClassParams, name: p}")
	params := func(spec string) string {
		return withParams + "--- {apiVersion: elbv2.k8s.aws/v1beta1, kind: IngressClassParams, metadata: {name: p}, spec: {" + spec + "}}\n"
	}
	const badScheme = `[aws/alb] scheme takes internal or internet-facing, not "public"`
	classless := ingressOf("null", "a", "ALB/scheme: public")
	run(t, []ruleCase{
		{classless + class("edge", "k8s.io/ingress-nginx", ""), ""},
		{classless + class("edge", "ingress.k8s.aws/alb", ""), "error" + badScheme},
		{classless, "warning" + badScheme},
		{classless + params("scheme: internal"), ""},
		{ingressOf("alb-public", "a", "ALB/scheme: public"), "error" + badScheme},
		{ingressOf("metalb", "a", "ALB/scheme: public"), "warning" + badScheme},
		{ingressOf("null", "a", "ALB/scheme: public, kubernetes.io/ingress.class: alb") + params("scheme: internal"), "error" + badScheme},
		{ingressOf("null", "a", "ALB/target-type: IP"), `error[aws/alb] target-type takes instance or ip, not "IP"`},
		{ingress("ALB/target-type: IP") + withParams, `error[aws/alb] target-type takes instance or ip, not "IP"`},
		{ingressOf("other", "a", "ALB/target-type: IP"), `warning[aws/alb] target-type takes instance or ip, not "IP"`},
		{ingress("ALB/scheme: public") + params("sslPolicy: a"), "error" + badScheme},
		{ingress("ALB/scheme: public") + withParams, "warning" + badScheme},
		{ingress("ALB/target-type: instance") + service("ClusterIP", "") + params("targetType: ip"), ""},
		{ingress("ALB/ssl-redirect: '443'") + withParams, ""},
		{ingress("ALB/ssl-redirect: '443'") + params("certificateArn: [a]"),
			"warning[aws/alb-listener] ssl-redirect does nothing without an HTTP listener"},
		{group("ALB/scheme: internal", "ALB/scheme: internet-facing") + params("scheme: internal"), ""},
		{group("ALB/scheme: internal", "ALB/scheme: internet-facing") + withParams, ""},
		{group("ALB/tags: a=1", "ALB/tags: a=2") + params("tags: [{key: a, value: '3'}]"), ""},
		{ingressOf("alb", "a", "ALB/tags: a=1") + ingressOf("alb", "b", "ALB/tags: a=2") + params("group: {name: all}"),
			"error[aws/alb-group] Ingresses of the group all disagree on tags a: 2 here, and 1 in a"},
	})
}
