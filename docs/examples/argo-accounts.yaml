# The workflow's pods. Give this account the AWS role too.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: kops-adopt
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: kops-adopt
rules:
  - { apiGroups: [argoproj.io], resources: [workflowtaskresults], verbs: [create, patch] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: kops-adopt
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: kops-adopt }
subjects: [{ kind: ServiceAccount, name: kops-adopt }]
---
# The Sensor. Submitting a workflow reads the template that it refers to.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: kops-adopt-sensor
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: kops-adopt-sensor
rules:
  - { apiGroups: [argoproj.io], resources: [workflows], verbs: [create, list] }
  - { apiGroups: [argoproj.io], resources: [workflowtemplates], resourceNames: [kops-adopt], verbs: [get] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: kops-adopt-sensor
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: kops-adopt-sensor }
subjects: [{ kind: ServiceAccount, name: kops-adopt-sensor }]
