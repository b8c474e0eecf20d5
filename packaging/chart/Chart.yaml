apiVersion: v2
name: jhang
description: Hang and deadlock watchdog for the JVMs on each node
version: 0.1.0
appVersion: 0.1.0
