// RUN: vox-opt %s --vox-insert-transfers \
// RUN:   | FileCheck %s --check-prefixes=CHECK,UPLOADED --implicit-check-not=vox_rt.transfer
// RUN: vox-opt %s --vox-insert-transfers=keeps-constants \
// RUN:   | FileCheck %s --check-prefixes=CHECK,KEPT --implicit-check-not=vox_rt.transfer

#gather = {indexing_maps = [affine_map<() -> ()>], iterator_types = [], vox.gather}

// CHECK-LABEL: @all_on_the_device
// CHECK: memref.alloc() {vox.device}
// CHECK: linalg.generic {{.*}}vox.gather
// CHECK: memref.dealloc %{{.*}} {vox.device}
func.func @all_on_the_device(%x: memref<f32>) {
  %y = memref.alloc() : memref<f32>
  linalg.generic #gather outs(%y : memref<f32>) {
  ^bb0(%out: f32):
    %0 = memref.load %x[] : memref<f32>
    linalg.yield %0 : f32
  }
  memref.dealloc %y : memref<f32>
  return
}

// The host has the input and wants the result, so the op loses its mark.
// CHECK-LABEL: @all_on_the_host
// CHECK-NOT: {{vox.device|vox.gather}}
// CHECK: return
func.func @all_on_the_host(%x: memref<f32> {vox.host}) -> f32 {
  %y = memref.alloc() : memref<f32>
  linalg.generic #gather outs(%y : memref<f32>) {
  ^bb0(%out: f32):
    %0 = memref.load %x[] : memref<f32>
    linalg.yield %0 : f32
  }
  %1 = memref.load %y[] : memref<f32>
  return %1 : f32
}

memref.global constant @ones : memref<8xf32> = dense<1.0>

// A copy to the device runs there too.
// CHECK-LABEL: @constant
// UPLOADED: %[[COPY:.*]] = memref.alloc(%c8{{.*}}) {vox.device}
// UPLOADED: vox_rt.transfer %c8{{.*}} to %[[COPY]][%c0{{.*}}] {toDevice}
// UPLOADED: %[[ONES:.*]] = memref.reinterpret_cast %[[COPY]]
// KEPT: %[[ONES:.*]] = memref.get_global @ones {{.*}} {vox.device}
// CHECK: linalg.generic {{.*}} outs(%arg0 {{.*}}vox.gather
// CHECK: memref.load %[[ONES]]
// UPLOADED: memref.dealloc %[[COPY]] {vox.device}
func.func @constant(%y: memref<8xf32>) {
  %ones = memref.get_global @ones : memref<8xf32>
  memref.copy %ones, %y : memref<8xf32> to memref<8xf32>
  return
}

// CHECK-LABEL: @one_element
// CHECK: %[[CELL:.*]] = memref.alloc(%c1) : memref<?xf32>
// CHECK: vox_rt.transfer %c1{{.*}} to %[[CELL]][%c0] :
// CHECK-NEXT: memref.load %[[CELL]]
// CHECK: memref.store %{{.*}}, %[[OTHER:.*]][
// CHECK-NEXT: vox_rt.transfer %c1{{.*}} from %[[OTHER]][{{.*}} {toDevice}
func.func @one_element(%x: memref<8xf32>, %i: index, %j: index) {
  %0 = memref.load %x[%i] : memref<8xf32>
  memref.store %0, %x[%j] : memref<8xf32>
  return
}

// A long loop of the host's gets the whole buffer, and doesn't wait for each element.
// CHECK-LABEL: @long_loop
// CHECK: vox_rt.transfer %c100
// CHECK: scf.for
// CHECK-NEXT: memref.store
// CHECK-NEXT: }
// CHECK-NEXT: vox_rt.transfer %c100{{.*}} {toDevice}
func.func @long_loop(%y: memref<100xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c100 = arith.constant 100 : index
  scf.for %i = %c0 to %c100 step %c1 {
    memref.store %i, %y[%i] : memref<100xindex>
  }
  return
}
