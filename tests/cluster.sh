#!/usr/bin/env bash
# Runs a command beside a one-node Slurm cluster on loopback, which lives in a temporary folder.
# The daemons need root.
set -euo pipefail

home=$(mktemp -d)
chmod 755 "$home"
mkdir "$home/state" "$home/spool"
export SLURM_CONF=$home/slurm.conf

cat > "$SLURM_CONF" <<CONFIG
ClusterName=virgule
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$home/munge.socket,cred_expire=10
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/spool
SlurmctldPidFile=$home/slurmctld.pid
SlurmdPidFile=$home/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=2
SlurmdParameters=config_overrides
NodeName=node NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=$(nproc)
PartitionName=main Nodes=node Default=YES
CONFIG

trap 'scancel --me || true; kill $(jobs -p) || true; wait; rm -r "$home"' EXIT
head -c 128 /dev/urandom > "$home/munge.key"
chmod 600 "$home/munge.key"
munged --foreground --force --key-file="$home/munge.key" --socket="$home/munge.socket" \
    --pid-file="$home/munged.pid" --seed-file="$home/munged.seed" 2> "$home/munged.log" &
sleep 1
slurmctld -D 2> "$home/slurmctld.log" &
slurmd -D -N node 2> "$home/slurmd.log" &

for _ in $(seq 30); do
    if [ "$(sinfo --noheader --format=%T 2> /dev/null)" = idle ]; then
        "$@"
        exit
    fi
    sleep 1
done
tail "$home"/*.log >&2
echo "Slurm did not start" >&2
exit 1
