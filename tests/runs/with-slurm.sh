#!/usr/bin/env bash
# Runs the Slurm test on a throwaway single-node cluster. Needs root and `apt-get install slurm-wlm`.
# Where a cluster is already running, this is enough: REGNB_TEST_SLURM=1 pytest -k slurm --basetemp SHARED_DIR
set -euo pipefail
cd "$(dirname "$0")/../.."
state=$(mktemp -d)
chmod 755 "$state"
trap 'kill $(jobs -p); wait; rm -r "$state"' EXIT
node=$(hostname -s)

export SLURM_CONF=$state/slurm.conf
cat >"$SLURM_CONF" <<EOF
ClusterName=regnb
SlurmctldHost=$node(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SlurmdParameters=config_overrides
NodeName=$node NodeAddr=127.0.0.1 CPUs=2
PartitionName=test Nodes=ALL Default=YES State=UP
EOF
echo CgroupPlugin=cgroup/v1 >"$state/cgroup.conf"

mungekey --keyfile "$state/munge.key"
munged --foreground --key-file "$state/munge.key" --socket "$state/munge.socket" \
    --pid-file "$state/munge.pid" --seed-file "$state/munge.seed" 2>"$state/munge.log" &
sleep 1
slurmctld -D 2>"$state/controller.log" &
slurmd -D 2>"$state/node.log" &
for _ in $(seq 30); do
    [ "$(sinfo --noheader --format %T)" = idle ] && break
    sleep 1
done
[ "$(sinfo --noheader --format %T)" = idle ] || { tail "$state"/*.log; exit 1; }
REGNB_TEST_SLURM=1 timeout 300 .venv/bin/pytest -k slurm tests/runs/test_sweep.py
