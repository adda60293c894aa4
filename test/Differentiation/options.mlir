// RUN: vox-opt %s --vox-differentiate="function=f wrt=2,0 with-results" | FileCheck %s
// CHECK: @f_vjp(%arg0: f32, %arg1: i32, %arg2: f64, %arg3: f32) -> (f32, i32, f64, f32)

// The pipeline's output is for other tools too, so its checks are assertions.
// RUN: echo 'func.func @f(%%x: tensor<?xf32>) -> tensor<?xf32> { return %%x : tensor<?xf32> }' \
// RUN:   | vox-opt --vox-differentiate | FileCheck %s --check-prefix=ASSERT
// ASSERT: cf.assert {{.*}}dimension 0 of the cotangent of result 0 must be

// RUN: not vox-opt %s --vox-differentiate 2>&1 | FileCheck %s --check-prefix=WHICH
// WHICH: error: there is no @main; give the option 'function' one of @f, @g
// RUN: not vox-opt %s --vox-differentiate="function=f wrt=1" 2>&1 | FileCheck %s --check-prefix=INTEGER
// INTEGER: error: can't differentiate @f: only floats have gradients, but argument 1 is 'i32'
// RUN: not vox-opt %s --vox-differentiate="function=f wrt=3" 2>&1 | FileCheck %s --check-prefix=RANGE
// RANGE: error: can't differentiate @f: wrt must be below the number of arguments, 3, but has 3
// RUN: not vox-opt %s --vox-differentiate=function=g 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: error: can't differentiate @g: it has no float result
// RUN: not vox-opt %s --vox-differentiate=function=f --vox-differentiate=function=f 2>&1 | FileCheck %s --check-prefix=TWICE
// TWICE: error: can't add @f_vjp: it exists already

// RUN: vox-compile %s --function=f --vjp -o %t.so --header=- | FileCheck %s --check-prefix=HEADER
// HEADER: int vox_f(
// HEADER: int vox_f_vjp(

func.func @f(%x: f32, %n: i32, %y: f64) -> (f32, i32) {
  return %x, %n : f32, i32
}

func.func @g(%x: f32) -> i32 {
  %0 = arith.fptosi %x : f32 to i32
  return %0 : i32
}
