apiVersion: v1
kind: Namespace
metadata:
  name: magaza
---
apiVersion: ornek.com/v1
kind: Yedek
metadata:
  name: magaza-gece
  namespace: magaza
spec:
  schedule: "0 3 * * *"
  image: busybox:1.37
  command: [sh, -c, 'echo "backing up to $BACKUP_URL"']
