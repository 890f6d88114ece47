"""What AWS starts by itself and moto 5.1.22 does not, or not faithfully: instances, warm pools, and the network
interfaces of load balancers. kOps reads all three.
"""

import ipaddress
import zlib
from typing import Any

from moto.autoscaling import models as autoscaling
from moto.autoscaling.responses import AutoScalingResponse
from moto.core.responses import ActionResult
from moto.ec2.models.elastic_network_interfaces import NetworkInterface, NetworkInterfaceBackend
from moto.ec2.models.launch_templates import LaunchTemplateVersion
from moto.ec2.utils import generic_filter, parse_user_data
from moto.elbv2.models import elbv2_backends
from moto_fixes import after


def install() -> None:
    launch_from_any_version()
    replace_terminated_instances()
    fill_warm_pools()
    give_balancers_interfaces()


def launch_from_any_version() -> None:
    @after(LaunchTemplateVersion, "__init__")
    def later_versions_launch_too(version: Any) -> None:
        """moto launches only from user data that it has parsed, which it does only for a first version."""
        if type(user_data := version.data.get("UserData")) is str:
            version.data["UserData"] = parse_user_data(user_data)

    @after(autoscaling.InstanceState, "__init__")
    def keep_what_it_was_launched_from(state: Any) -> None:
        group, template = state.auto_scaling_group, state.auto_scaling_group.ec2_launch_template
        state.launched_template = template and {
            "LaunchTemplateId": template.id,
            "LaunchTemplateName": template.name,
            "Version": str(template.get_version(group.launch_template_version).number),
        }
        state.launched_configuration = None if template else group.launch_configuration_name

    autoscaling.InstanceState.launch_template = property(lambda state: state.launched_template)
    autoscaling.InstanceState.launch_configuration_name = property(lambda state: state.launched_configuration)


def replace_terminated_instances() -> None:
    """kOps terminates an instance through EC2, and leaves it to the group to start another."""

    def notify(backend: Any, instance_ids: list[str]) -> None:
        for group in backend.autoscaling_groups.values():
            had = len(group.instance_states)
            group.instance_states = [state for state in group.instance_states if state.instance_id not in instance_ids]
            if len(group.instance_states) < had:
                group.set_desired_capacity(group.desired_capacity)
            group.warm_states = [state for state in warm_states(group) if state.instance_id not in instance_ids]
            resize_warm_pool(group)

    autoscaling.AutoScalingBackend.notify_terminate_instances = notify


def warm_states(group: Any) -> list[Any]:
    return vars(group).setdefault("warm_states", [])


def resize_warm_pool(group: Any) -> None:
    size = 0
    if pool := group.warm_pool:
        prepared = group.max_size if pool.max_group_prepared_capacity in (None, -1) else pool.max_group_prepared_capacity
        size = max(pool.min_size, prepared - group.desired_capacity)
    while len(warm_states(group)) > size:
        group.ec2_backend.terminate_instances([group.warm_states.pop().instance_id])
    while len(warm_states(group)) < size:
        group.replace_autoscaling_group_instances(1, group.get_propagated_tags())
        state = group.instance_states.pop()
        state.lifecycle_state = "Warmed:Stopped"
        group.warm_states.append(state)


def fill_warm_pools() -> None:
    after(autoscaling.FakeAutoScalingGroup, "put_warm_pool")(resize_warm_pool)

    def describe(response: Any) -> ActionResult:
        group = response.autoscaling_backend.autoscaling_groups.get(response._get_param("AutoScalingGroupName"))
        pool = group and group.warm_pool
        return ActionResult({"WarmPoolConfiguration": pool, "Instances": warm_states(group) if pool else []})

    AutoScalingResponse.describe_warm_pool = describe


def interface_of(backend: Any, balancer: Any, subnet: Any) -> NetworkInterface:
    """Its address follows from the balancer and the subnet, so that it stays as long as both do."""
    network = ipaddress.ip_network(subnet.cidr_block)
    reserved = 4
    address = network[reserved + zlib.crc32(balancer.arn.encode()) % (network.num_addresses - reserved - 1)]
    description = f"ELB net/{balancer.name}/{balancer.arn.rsplit('/', 1)[1]}"
    interface = NetworkInterface(backend, subnet, str(address), description=description)
    interface.interface_type = "network_load_balancer"
    return interface


def give_balancers_interfaces() -> None:
    others = NetworkInterfaceBackend.get_all_network_interfaces

    def of_balancers(backend: Any, eni_ids: list[str] | None = None, filters: Any = None) -> list[NetworkInterface]:
        filters = dict(filters or {})
        if filters.pop("interface-type", None) != ["network_load_balancer"]:
            return others(backend, eni_ids, filters)
        balancers = elbv2_backends[backend.account_id][backend.region_name].load_balancers.values()
        interfaces = [
            interface_of(backend, balancer, subnet)
            for balancer in balancers if balancer.type == "network"
            for subnet in balancer.subnets if subnet.cidr_block
        ]
        return generic_filter(filters, interfaces)

    NetworkInterfaceBackend.get_all_network_interfaces = of_balancers
