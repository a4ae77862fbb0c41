// Reads of the special registers.
// Build: nvcc sm_90

#define READ(name) asm volatile("mov.u32 %0, %%" name ";" : "=r"(*out++))
#define READ_WIDE(name) asm volatile("mov.u64 %0, %%" name ";" : "=l"(*wide++))

__global__ void survey(unsigned* out, unsigned long* wide) {
  READ("laneid");
  READ("warpid");
  READ("nwarpid");
  READ("smid");
  READ("nsmid");
  READ("lanemask_le");
  READ("lanemask_gt");
  READ("clock_hi");
  READ("pm3");
  READ("envreg7");
  READ("globaltimer_lo");
  READ("total_smem_size");
  READ("aggr_smem_size");
  READ("dynamic_smem_size");
  READ("reserved_smem_offset_begin");
  READ("nclusterid.y");
  READ("cluster_ctaid.z");
  READ("cluster_nctarank");
  READ_WIDE("gridid");
  READ_WIDE("globaltimer");
  READ_WIDE("pm0_64");
  READ_WIDE("current_graph_exec");
}
