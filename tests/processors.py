"""Trying vector code for processors other than this one."""

import llvmlite.binding as llvm


def without(*prefixes):
    """Give this processor's features, less some: what is left is sure to run here."""
    features = llvm.get_host_cpu_features()
    features.update({name: False for name in features if name.startswith(prefixes)})
    return features.flatten()


def assembly(module, triple, features):
    """Compile a module of IR for any target."""
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    parsed = llvm.parse_assembly(str(module))
    parsed.verify()
    machine = llvm.Target.from_triple(triple).create_target_machine(features=features)
    builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=2))
    builder.getModulePassManager().run(parsed, builder)
    return machine.emit_assembly(parsed)
