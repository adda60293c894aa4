module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %division = transform.structured.match ops{["arith.divf"]} in %root : (!transform.any_op) -> !transform.any_op
    %last = transform.get_parent_op %division : (!transform.any_op) -> !transform.any_op
    %tiled, %loops:2 = transform.structured.fuse %last tile_sizes [0, 4, 4, 0, 0]
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}
