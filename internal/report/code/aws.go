package code

// What the AWS controllers would refuse or ignore.
const (
	EBS           Code = "aws/ebs"
	EFS           Code = "aws/efs"
	IRSA          Code = "aws/irsa"
	ALB           Code = "aws/alb"
	ALBPath       Code = "aws/alb-path"
	ALBListener   Code = "aws/alb-listener"
	ALBTargetType Code = "aws/alb-target-type"
	ALBGroup      Code = "aws/alb-group"
	NLB           Code = "aws/nlb"
	Karpenter     Code = "aws/karpenter"
	AWSUnknownKey Code = "aws/unknown-key"
)

func awsRules() []Rule {
	return []Rule{
		{EBS, "The EBS driver refuses or ignores a parameter of the class",
			"The API server does not read a class's parameters, so the fault would show only as a claim that stays Pending.",
			"Keep to the ranges of the volume type. A class's parameters cannot be changed once it is installed.", false},
		{EFS, "The EFS driver refuses a parameter of the class, or lacks one",
			"The API server does not read a class's parameters, so the fault would show only as a claim that stays Pending.",
			"Give provisioningMode, one file system and directoryPerms, and both ends of a GID range or neither.", false},
		{IRSA, "An IAM annotation of a ServiceAccount is malformed",
			"The webhook only logs it, and pods start without the role.",
			"Write a role as arn:aws:iam::123456789012:role/name.", false},
		{ALB, "The load balancer controller refuses an annotation's value",
			"It stops reconciling the Ingress, and every other in its group.",
			"Write the value as the message describes.", false},
		{ALBPath, "A path cannot match as written",
			"The controller refuses wildcards in Exact and Prefix paths, and clients resolve ./ and ../ before they send a request.",
			"Begin the path with /, and use ImplementationSpecific for wildcards.", false},
		{ALBListener, "The listeners do not support the redirect or the certificates",
			"A redirect needs an HTTPS listener on its port and an HTTP one to redirect from; HTTPS needs a certificate or a host to find one for.",
			"Set listen-ports and certificate-arn, or use ALBIngress, which derives them.", false},
		{ALBTargetType, "The target type does not suit the Service",
			"Instance targets are reached through a node port, which a ClusterIP Service does not have.",
			"Use the target type ip, or make the Service a NodePort.", false},
		{ALBGroup, "Ingresses of one group disagree about their load balancer",
			"They share it, so the controller stops updating the whole group.",
			"Give them the same value, set it on only one, or put them in different groups.", false},
		{NLB, "The load balancer controller refuses an annotation of a Service",
			"The Service would get no load balancer. It is a warning where another controller may serve the Service.",
			"Write the value as the message describes.", false},
		{Karpenter, "Karpenter refuses a NodePool that its CRD takes",
			"The NodePool would never become ready, and so would start no node.",
			"Change it as the message describes.", false},
		{AWSUnknownKey, "A parameter or annotation is not one that the controller knows",
			"The EBS driver refuses it; the others ignore it, and with it the setting that was meant.",
			"Correct its spelling.", false},
	}
}
